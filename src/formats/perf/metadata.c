#include "formats/perf/metadata.h"

enum {
    BUILD_ID_BYTES = 20,
    BUILD_ID_PADDING_BYTES = 3,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    UPDATE_OF_NAME = 2,
};

static struct slice read_feature_string(struct byte_reader *section)
{
    return read_padded_string(section, read_u32(section));
}

static uint32_t intern(const struct metadata *metadata, struct slice text)
{
    return builder_intern_string(metadata->builder, text);
}

void metadata_name_event(struct metadata *metadata, struct event *event, struct slice name)
{
    event->name = intern(metadata, name);
    event->is_off_cpu = event->type == PERF_TYPE_SOFTWARE &&
                        event->config == PERF_COUNT_SW_BPF_OUTPUT &&
                        slice_starts_with(name, OFF_CPU_EVENT_NAME);
}

static void read_build_id(struct metadata *metadata, const struct record *record,
                          struct byte_reader *reader)
{
    read_u32(reader); /* the pid of a virtual machine, or -1 */
    struct slice id = read_bytes(reader, BUILD_ID_BYTES);
    uint8_t size = read_u8(reader);
    read_bytes(reader, BUILD_ID_PADDING_BYTES);
    struct slice path = read_string(reader);
    unsigned mode = record_mode(record);
    if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return;
    /* If perf found a vmlinux file, it lists that path instead of the kernel's usual name. */
    if (mode == PERF_RECORD_MISC_KERNEL && slice_find(path, "vmlinu"))
        path = slice_of(KERNEL_MODULE_PATH);
    slice_take_suffix(&path, " (deleted)");

    AUTO_BUFFER struct buffer digits = {0};
    buffer_add_hex(&digits, record->misc & MISC_BUILD_ID_HAS_SIZE ? slice_head(id, size) : id);
    if (strspn(buffer_text(&digits), "0") == digits.size)
        return;
    uint32_t index = key_pool_intern(&metadata->paths, &(uint32_t){intern(metadata, path)});
    uint32_t build_id = intern(metadata, buffer_slice(&digits));
    /* Containers can have different files at one path, and the list does not say which is which. */
    if (index == metadata->build_ids.count)
        vector_push(&metadata->build_ids, build_id);
    else if (metadata->build_ids.items[index] != build_id)
        metadata->build_ids.items[index] = 0;
}

static void read_build_ids(struct metadata *metadata, struct byte_reader *section)
{
    for (struct record record; record_take(section, &record);) {
        struct byte_reader reader = record_reader(&record);
        read_build_id(metadata, &record, &reader);
    }
    if (bytes_remain(section))
        byte_reader_fail(section);
}

static void read_command_line(struct metadata *metadata, struct byte_reader *section)
{
    AUTO_BUFFER struct buffer line = {0};
    for (uint32_t count = read_u32(section); count > 0 && !section->failed; count--) {
        if (line.size)
            buffer_add_byte(&line, ' ');
        buffer_add(&line, read_feature_string(section));
    }
    metadata->builder->input->facts.command_line = intern(metadata, buffer_slice(&line));
    /* Without "--", only perf's table of options could tell where the workload begins. */
    const char *dashes = strstr(buffer_text(&line), " -- ");
    if (dashes)
        metadata->workload = intern(metadata, slice_of(dashes + strlen(" -- ")));
}

static void read_event_names(struct metadata *metadata, struct byte_reader *section)
{
    struct events *events = &metadata->events;
    uint32_t count = read_u32(section);
    uint32_t attr_size = read_u32(section);
    for (uint32_t i = 0; i < count && !section->failed; i++) {
        read_bytes(section, attr_size);
        uint32_t id_count = read_u32(section);
        struct slice name = read_feature_string(section);
        struct byte_reader ids =
            byte_reader_of(read_array(section, id_count, WORD_BYTES), section->big_endian);
        struct event *event = id_count ? events_find(events, read_u64(&ids)) : NULL;
        if (!event && i < events->list.count)
            event = &events->list.items[i];
        if (event && !section->failed)
            metadata_name_event(metadata, event, name);
    }
}

static void read_pmu_names(struct metadata *metadata, struct byte_reader *section)
{
    for (uint32_t count = read_u32(section); count > 0 && !section->failed; count--) {
        uint32_t number = read_u32(section);
        id_map_set(&metadata->pmu_names, number, intern(metadata, read_feature_string(section)));
    }
}

static void read_cpu_counts(struct metadata *metadata, struct byte_reader *section)
{
    read_u32(section); /* those that are available */
    metadata->online_cpus = read_u32(section);
}

void metadata_read_feature(struct metadata *metadata, uint64_t feature, struct byte_reader *section)
{
    struct facts *facts = &metadata->builder->input->facts;
    if (!bytes_remain(section))
        return;
    if (feature == FEATURE_BUILD_IDS)
        read_build_ids(metadata, section);
    else if (feature == FEATURE_KERNEL_RELEASE)
        facts->kernel_release = intern(metadata, read_feature_string(section));
    else if (feature == FEATURE_ARCHITECTURE)
        facts->architecture = intern(metadata, read_feature_string(section));
    else if (feature == FEATURE_CPU_COUNTS)
        read_cpu_counts(metadata, section);
    else if (feature == FEATURE_COMMAND_LINE)
        read_command_line(metadata, section);
    else if (feature == FEATURE_EVENT_NAMES)
        read_event_names(metadata, section);
    else if (feature == FEATURE_PMU_NAMES)
        read_pmu_names(metadata, section);
}

static void read_event_update(struct metadata *metadata, struct byte_reader *reader)
{
    uint64_t kind = read_u64(reader);
    struct event *event = events_find(&metadata->events, read_u64(reader));
    if (event && kind == UPDATE_OF_NAME)
        metadata_name_event(metadata, event, read_string(reader));
}

struct error *metadata_read_record(struct metadata *metadata, const struct record *record)
{
    struct byte_reader reader = record_reader(record);
    switch (record->type) {
    case RECORD_ATTR:
        events_read_attr(&metadata->events, &reader);
        events_add_ids(&metadata->events, reader);
        break;
    case RECORD_BUILD_ID:
        read_build_id(metadata, record, &reader);
        break;
    case RECORD_EVENT_UPDATE:
        read_event_update(metadata, &reader);
        break;
    case RECORD_FEATURE:
        metadata_read_feature(metadata, read_u64(&reader), &reader);
        break;
    default:
        break;
    }
    return record_check(record, &reader);
}

struct slice metadata_build_id(const struct metadata *metadata, struct slice path)
{
    const struct blob_pool *strings = &metadata->builder->recording->strings;
    if (slice_starts_with(path, KERNEL_MODULE_PATH))
        path = slice_of(KERNEL_MODULE_PATH);
    slice_take_suffix(&path, " (deleted)");
    uint32_t index = key_pool_find(&metadata->paths, &(uint32_t){blob_pool_find(strings, path)});
    return blob_pool_get(strings, index == NO_ID ? 0 : metadata->build_ids.items[index]);
}

void metadata_complete_modules(const struct metadata *metadata, const struct mapped_files *files)
{
    struct recording_builder *builder = metadata->builder;
    vector_foreach (id, &builder->input->modules) {
        const struct module *module = recording_module(builder->recording, *id);
        struct slice path = blob_pool_get(&builder->recording->strings, module->path);
        if (!module->build_id && path.size && !mapped_files_had_several(files, path))
            builder_set_build_id(builder, *id, intern(metadata, metadata_build_id(metadata, path)));
    }
}

void metadata_deinit(struct metadata *metadata)
{
    events_deinit(&metadata->events);
    id_map_deinit(&metadata->pmu_names);
    key_pool_deinit(&metadata->paths);
    vector_deinit(&metadata->build_ids);
}
