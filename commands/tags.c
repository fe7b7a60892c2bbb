#include "analysis/view/labels.h"
#include "shell/scene.h"

enum { VALUES_AT_PROMPT = 10 };

struct label_sum {
    struct label label;
    int64_t value;
};

typedef VECTOR(struct label_sum) label_sum_vector;

static int compare_by_key_then_weight(const void *first, const void *second, void *recording)
{
    const struct label_sum *a = first;
    const struct label_sum *b = second;
    int result = strcmp(recording_string(recording, a->label.key),
                        recording_string(recording, b->label.key));
    if (!result)
        result = COMPARE(llabs(b->value), llabs(a->value));
    if (!result)
        result = COMPARE(a->label.number, b->label.number);
    return result ? result
                  : strcmp(recording_string(recording, a->label.text),
                           recording_string(recording, b->label.text));
}

static void sum_labels(const struct view *view, label_sum_vector *sums)
{
    size_t set_count = blob_pool_count(&view->recording->label_sets);
    AUTO_FREE int64_t *by_set = NEW_ARRAY(int64_t, set_count);
    for (size_t i = 0; i < view->samples.count; i++)
        by_set[view->samples.items[i].labels] += view->values.items[i];

    AUTO_KEY_POOL KEY_POOL(struct label) seen = {0};
    AUTO_VECTOR id_vector last_sets = {0}; /* so that a label that a set repeats counts once */
    for (uint32_t set = 1; set < set_count; set++) {
        struct labels labels = recording_labels(view->recording, set);
        for (size_t i = 0; by_set[set] && i < labels.count; i++) {
            if (!view_shows_label(view, &labels.items[i]))
                continue;
            uint32_t id = key_pool_intern(&seen, &labels.items[i]);
            vector_extend(sums, (size_t)id + 1);
            vector_extend(&last_sets, (size_t)id + 1);
            sums->items[id].label = labels.items[i];
            sums->items[id].value += last_sets.items[id] == set ? 0 : by_set[set];
            last_sets.items[id] = set;
        }
    }
    vector_sort_with(sums, compare_by_key_then_weight, view->recording);
}

static void write_key(struct output *output, const struct scene *scene,
                      const struct label_sum *sums, size_t count, size_t most)
{
    const struct recording *recording = scene->view.recording;
    output_format(output, "\n");
    output_line(output, STYLE_HEADING, "%s", recording_string(recording, sums[0].label.key));
    AUTO_TABLE struct table table = {.layout = "RRL"};
    for (size_t i = 0; i < MIN(count, most); i++) {
        AUTO_BUFFER struct buffer text = {0};
        label_write_value(recording, &sums[i].label, &text);
        table_add_amount(&table, &scene->amounts, STYLE_PLAIN, sums[i].value);
        table_add(&table, STYLE_PLAIN, buffer_text(&text));
        table_end_row(&table);
    }
    if (count > most)
        table_add_line(&table, STYLE_FAINT, "  ... and %zu more", count - most);
    table_write(&table, output);
}

static void put_key(json_t *entry, const struct scene *scene, const struct label_sum *sums,
                    size_t count)
{
    put_text(entry, "key", recording_string(scene->view.recording, sums[0].label.key));
    json_t *values = put_array(entry, "values");
    for (size_t i = 0; i < count; i++) {
        json_t *value = append_object(values);
        put_label(value, scene->view.recording, &sums[i].label);
        put_amount(value, "value", &scene->amounts, sums[i].value);
    }
}

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    AUTO_VECTOR label_sum_vector sums = {0};
    request->options.mean = false;
    request->options.noinlines = true;
    TRY(scene_init(&scene, request, 0));
    sum_labels(&scene.view, &sums);

    size_t most = request_screenful(request, VALUES_AT_PROMPT);
    json_t *report = scene_begin_report(&scene, request, CUM_OF_STACKS);
    json_t *keys = report ? put_array(report, "tags") : NULL;
    for (size_t first = 0, end = 0; first < sums.count; first = end) {
        while (end < sums.count && sums.items[end].label.key == sums.items[first].label.key)
            end++;
        if (report)
            put_key(append_object(keys), &scene, sums.items + first, MIN(end - first, most));
        else
            write_key(&request->output, &scene, sums.items + first, end - first, most);
    }
    if (!report && sums.count == 0)
        output_line(&request->output, STYLE_PLAIN, "No labels");
    return NULL;
}

const struct command tags_command = {
    .name = "tags",
    .usage = "[N] [TAGFOCUS] [-TAGIGNORE]",
    .summary = "threads and other labels",
    .details =
        "Shows what each value of each label weighs: perf's thread, pid and tid, Go's labels, "
        "and the bytes of allocations. Filter on them with tagfocus and tagignore, or make "
        "frames of them with tagroot.",
    .examples = {"tags", "tags thread=worker", "tagroot=thread; flame"},
    .arguments = TAKES_LABEL_FILTERS,
    .run = run,
};
