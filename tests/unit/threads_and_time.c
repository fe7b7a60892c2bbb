/* The table of threads and the log of samples, as live records and as files fill them. */
#include "formats/load.h"
#include "formats/perf/session.h"
#include "unit.h"

enum { PID = 7, WORKER = 8, CODE = 0x1000, MANY = 50000 };

/* Takes a log's entries as TIME, VALUE and THREAD, the last being an index. */
static void assert_log(const struct input *input, const struct column *column,
                       const int64_t expected[][3], size_t count)
{
    assert_true(column_has_times(column));
    assert_int_equal(column->log.count, count);
    struct sample_log_cursor cursor = sample_log_start(&column->log);
    for (size_t i = 0; i < count; i++) {
        assert_true(sample_log_next(&cursor));
        assert_int_equal(cursor.entry.time, expected[i][0]);
        assert_int_equal(cursor.entry.value, expected[i][1]);
        assert_int_equal(input->samples.items[cursor.entry.sample].thread - INT64_C(1),
                         expected[i][2]);
    }
    assert_false(sample_log_next(&cursor));
}

/* `expected` is "PID/TID NAME of PROCESS: COMMAND LINE". */
static void assert_thread(const struct recording *recording, size_t index, const char *expected)
{
    const struct thread *thread = &recording->inputs.items[0]->threads.items[index];
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "%d/%d %s of %s: %s", (int)thread->pid, (int)thread->tid,
                  recording_string(recording, thread->name),
                  recording_string(recording, thread->process_name),
                  recording_string(recording, thread->command_line));
    assert_string_equal(buffer_text(&text), expected);
}

TEST(the_log_gives_back_any_entries)
{
    static const struct timed_sample entries[] = {{0, 0, 0},
                                                  {LATEST_TIME, INT64_MAX, UINT32_MAX},
                                                  {EARLIEST_TIME, -INT64_MAX, 0, LATEST_TIME},
                                                  {7, 20, 2, 20},
                                                  {5, 1, 3},
                                                  {4, 1, 3}};
    CLEANUP(sample_log_deinit) struct sample_log log = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++)
        sample_log_add(&log, entries[i]);
    struct sample_log_cursor cursor = sample_log_start(&log);
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++) {
        assert_true(sample_log_next(&cursor));
        assert_int_equal(cursor.entry.time, entries[i].time);
        assert_int_equal(cursor.entry.value, entries[i].value);
        assert_int_equal(cursor.entry.sample, entries[i].sample);
        assert_int_equal(cursor.entry.length, entries[i].length);
    }
    assert_false(sample_log_next(&cursor));
    assert_int_equal(log.extent.start, EARLIEST_TIME);
    assert_int_equal(log.extent.end, LATEST_TIME + 1);
}

TEST(the_parts_of_a_cut_entry_add_up)
{
    const struct timed_sample whole = {.time = 10, .value = 1000, .length = 7};
    int64_t sum = 0;
    for (int64_t start = 0; start < 30; start += 3) {
        struct timed_sample part = whole;
        bool is_in_window = timed_sample_cut(&part, (struct interval){start, start + 3});
        assert_int_equal(is_in_window, start >= 9 && start < 17);
        sum += is_in_window ? part.value : 0;
    }
    assert_int_equal(sum, whole.value);
}

/* A ring buffer that holds one record, and is overwritten as soon as that has been taken. */
static void produce(struct perf_session *session, uint32_t type, uint16_t misc, void *body,
                    size_t size)
{
    struct record record = {
        .body = {body, size},
        .type = type,
        .misc = misc,
        .big_endian = BYTE_ORDER == BIG_ENDIAN,
        .is_transient = true,
    };
    assert_no_error(perf_session_add(session, &record));
    memset(body, 0xff, size);
}

struct sample_id {
    uint32_t pid, tid;
    uint64_t time;
};

static void produce_name(struct perf_session *session, uint32_t tid, uint64_t time, uint16_t misc,
                         const char *name)
{
    struct {
        uint32_t pid, tid;
        char name[16];
        struct sample_id id;
    } body = {PID, tid, "", {PID, tid, time}};
    memcpy(body.name, name, strlen(name));
    produce(session, PERF_RECORD_COMM, misc, &body, sizeof body);
}

static void produce_mapping(struct perf_session *session, uint64_t time)
{
    struct {
        uint32_t pid, tid;
        uint64_t start, size, offset;
        char path[8];
        struct sample_id id;
    } body = {PID, PID, CODE, CODE, 0, "/app", {PID, PID, time}};
    produce(session, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &body, sizeof body);
}

static void produce_sample(struct perf_session *session, uint32_t tid, uint64_t time,
                           uint64_t period)
{
    struct {
        uint64_t ip;
        struct sample_id id;
        uint64_t period;
    } body = {CODE + 0x10, {PID, tid, time}, period};
    produce(session, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body, sizeof body);
}

/* Gives a recording of what `run` produces. */
static struct recording *record_live(void (*run)(struct perf_session *session))
{
    struct recording *recording = recording_create();
    CLEANUP(builder_deinit) struct recording_builder builder = builder_begin(recording);
    builder_add_input(&builder, "live");
    CLEANUP(perf_session_deinit) struct perf_session session;
    perf_session_init(&session, &builder, 0);
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
        .sample_id_all = true,
    };
    perf_session_add_event(&session, &attr, "cpu", &(uint64_t){1}, 1);
    session.metadata.workload = builder_intern_text(&builder, "./app --fast");
    run(&session);
    assert_no_error(perf_session_finish(&session));
    assert_no_error(builder_finish_input(&builder));
    builder_commit(&builder);
    return recording;
}

static void run_two_threads(struct perf_session *session)
{
    /* The buffer with the samples is drained before the one with the earlier records. */
    produce_sample(session, PID, 100, 1);
    produce_sample(session, WORKER, 200, 2);
    produce_sample(session, WORKER, 400, 4);
    produce_name(session, PID, 10, 0, "perf-exec");
    produce_name(session, PID, 20, PERF_RECORD_MISC_COMM_EXEC, "app");
    produce_mapping(session, 30);
    produce_name(session, WORKER, 300, 0, "worker");
    perf_session_end_round(session);
    produce_sample(session, PID, 500, 8);
}

TEST(live_records_fill_an_input_with_its_threads_and_times)
{
    struct recording *recording = record_live(run_two_threads);
    const struct input *input = recording->inputs.items[0];
    assert_string_equal(recording_string(recording, input->columns.items->unit), "nanoseconds");
    assert_int_equal(input->columns.items->total, 15);
    assert_int_equal(recording->locations.count, 1);
    assert_int_equal(recording_location(recording, 0)->offset, 0x10);
    assert_int_equal(recording_location(recording, 0)->module, input->main_module);

    assert_int_equal(input->threads.count, 2);
    assert_thread(recording, 0, "7/7 app of app: ./app --fast");
    assert_thread(recording, 1, "7/8 worker of app: ./app --fast");
    static const int64_t log[][3] = {{100, 1, 0}, {200, 2, 1}, {400, 4, 1}, {500, 8, 0}};
    assert_log(input, input->columns.items, log, ARRAY_LENGTH(log));
    /* The worker's two names keep its samples apart, and time does not. */
    assert_int_equal(input->samples.count, 3);
    recording_destroy(recording);
}

static void run_long(struct perf_session *session)
{
    for (uint64_t i = 1; i <= MANY; i++) {
        produce_sample(session, PID + i % 2, i * 1000000, 1000000);
        if (i % 100 == 0)
            perf_session_end_round(session);
        assert_in_range(record_queue_waiting(&session->queue), 0, MANY / 4);
    }
}

TEST(a_long_live_run_keeps_only_a_few_bytes_for_each_sample)
{
    struct recording *recording = record_live(run_long);
    const struct input *input = recording->inputs.items[0];
    assert_int_equal(input->samples.count, 2);
    assert_int_equal(input->columns.items->log.count, MANY);
    assert_in_range(input->columns.items->log.bytes.count, MANY, 5 * MANY);
    recording_destroy(recording);
}

static struct recording *load_text(const char *text)
{
    struct recording *recording = recording_create();
    assert_no_error(load_bytes(recording, "text", slice_of(text)));
    return recording;
}

TEST(perf_script_has_threads_and_times_also_for_a_sum_of_pmus)
{
    struct recording *recording =
        load_text("app 7/8 1.000001: 1 cpu_core/cycles/:\n\t10 f (/app)\n\n"
                  "app 7/7 1.000002003: 2 cpu_core/cycles/:\n\t10 f (/app)\n\n"
                  "worker 7/8 2.5: 4 cpu_atom/cycles/:\n\t10 f (/app)\n\n");
    const struct input *input = recording->inputs.items[0];
    assert_int_equal(input->threads.count, 2);
    assert_thread(recording, 0, "7/8 worker of app: ");
    assert_thread(recording, 1, "7/7 app of app: ");
    static const int64_t log[][3] = {{1000001000, 1, 0}, {1000002003, 2, 1}, {2500000000, 4, 0}};
    assert_log(input, &input->columns.items[input->default_column], log, ARRAY_LENGTH(log));
    recording_destroy(recording);
}

TEST(a_column_has_no_times_unless_all_its_samples_do)
{
    struct recording *recording =
        load_text("app 7 1.5: 9 offcpu-time:\n\t10 f (/app)\n\n"
                  "app 7 18446744069.414584: 3 offcpu-time:\n\t10 f (/app)\n\n");
    const struct input *input = recording->inputs.items[0];
    assert_false(column_has_times(input->columns.items));
    assert_int_equal(input_extent(input).end, 1500000001);
    recording_destroy(recording);
}

TEST(a_v8_profile_has_times)
{
    struct recording *recording =
        load_text("{\"nodes\": [{\"id\": 1, \"callFrame\": {\"functionName\": \"f\"}}],"
                  " \"samples\": [1, 1, 1], \"timeDeltas\": [10, 30, -5]}");
    const struct input *input = recording->inputs.items[0];
    static const int64_t log[][3] = {{10000, 10, -1}, {40000, 25, -1}, {35000, 0, -1}};
    assert_log(input, &input->columns.items[input->default_column], log, ARRAY_LENGTH(log));
    recording_destroy(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_log_gives_back_any_entries),
        cmocka_unit_test(the_parts_of_a_cut_entry_add_up),
        cmocka_unit_test(live_records_fill_an_input_with_its_threads_and_times),
        cmocka_unit_test(a_long_live_run_keeps_only_a_few_bytes_for_each_sample),
        cmocka_unit_test(perf_script_has_threads_and_times_also_for_a_sum_of_pmus),
        cmocka_unit_test(a_column_has_no_times_unless_all_its_samples_do),
        cmocka_unit_test(a_v8_profile_has_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
