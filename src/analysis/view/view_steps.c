/* The nodes of a view, and the steps that lead to them. */
#include <inttypes.h>

#include "analysis/view/labels.h"
#include "analysis/view/pattern.h"
#include "analysis/view/view_parts.h"
#include "base/memory.h"

struct node_key {
    uint32_t group;
    uint32_t file;
    uint32_t line;
    uint32_t module_name;
    uint64_t address;
};

struct builder {
    struct view *view;
    KEY_POOL(struct node_key) keys;
    struct blob_pool made_up_names;
    id_vector made_up_nodes; /* by name */
};

static struct node_key key_of_frame(const struct view *view, const struct frame *frame)
{
    const struct function *function = frames_function(view->frames, frame->function);
    struct node_key key = {
        .group = view->naming.group_of[frame->function],
        .file = frame->file ? frame->file : function->file,
    };
    switch (view->settings.granularity) {
    case GRANULARITY_MODULES:
        return (struct node_key){.group = NO_ID, .module_name = frame->module_name};
    case GRANULARITY_FILES:
        return (struct node_key){NO_ID, key.file, .module_name = key.file ? 0 : frame->module_name};
    case GRANULARITY_ADDRESSES:
        key.address = places_address(view->frames->places, frame->location);
        key.line = frame->line;
        return key;
    case GRANULARITY_LINES:
        key.line = frame->line;
        return key;
    default:
        return key;
    }
}

static const char *name_of_node(struct view *view, const struct node_key *key)
{
    AUTO_BUFFER struct buffer name = {0};
    const char *module = frames_string(view->frames, key->module_name);
    if (key->address)
        buffer_format(&name, "0x%" PRIx64, key->address);
    if (key->group != NO_ID)
        buffer_add_item(&name, " ", view->naming.groups.items[key->group].name);
    if (key->file)
        buffer_add_item(&name, " ", frames_string(view->frames, key->file));
    if (key->file && key->line)
        buffer_format(&name, ":%u", key->line);
    if (name.size == 0) {
        bool is_bare =
            module[0] == '[' || (module[0] && view->settings.granularity == GRANULARITY_MODULES);
        buffer_format(&name, is_bare ? "%s" : "[%s]", module[0] ? module : "unknown");
    }
    return arena_copy(&view->storage, buffer_slice(&name));
}

static uint32_t node_of_frame(struct builder *builder, uint32_t index)
{
    struct view *view = builder->view;
    const struct frame *frame = &view->frames->all.items[index];
    if (view->settings.granularity == GRANULARITY_FUNCTIONS) {
        uint32_t group = view->naming.group_of[frame->function];
        view->nodes.items[group].frame = MIN(view->nodes.items[group].frame, index);
        return group;
    }
    struct node_key key = key_of_frame(view, frame);
    uint32_t id = key_pool_intern(&builder->keys, &key);
    if (id == view->nodes.count)
        vector_push(&view->nodes,
                    (struct node){name_of_node(view, &key), key.group, key.file, key.line, index});
    return id;
}

static void add_frame_steps(struct builder *builder)
{
    struct view *view = builder->view;
    const struct frames *frames = view->frames;
    if (view->settings.granularity == GRANULARITY_FUNCTIONS) {
        const struct function_group *groups = view->naming.groups.items;
        for (uint32_t id = 0; id < view->naming.groups.count; id++)
            vector_push(&view->nodes,
                        (struct node){.name = groups[id].name, .group = id, .frame = NO_ID});
    }

    vector_reserve(&view->steps, frames->all.count + MADE_UP_ROOT_COUNT);
    for (uint32_t i = 0; i < frames->all.count; i++) {
        const struct frame *frame = &frames->all.items[i];
        bool skips =
            recording_location(view->recording, frame->location)->flags & LOCATION_INDIRECT;
        uint16_t flags =
            (frame->is_inlined ? STEP_INLINED : 0) | (skips ? STEP_MAY_SKIP_CALLEES : 0);
        vector_push(&view->steps, (struct step){node_of_frame(builder, i), flags, frame->rank});
    }

    view->spans = NEW_ARRAY(struct span, frames_location_count(frames));
    for (size_t i = 0; i < frames_location_count(frames); i++) {
        uint32_t first = frames->first.items[i];
        view->spans[i] = (struct span){first, frames->first.items[i + 1] - first};
        view->longest_span = MAX(view->longest_span, view->spans[i].count);
    }
}

static void add_made_up_step(struct builder *builder, struct slice name, uint16_t flags)
{
    struct view *view = builder->view;
    uint32_t id = blob_pool_intern(&builder->made_up_names, name);
    if (id > builder->made_up_nodes.count) {
        vector_push(&builder->made_up_nodes, (uint32_t)view->nodes.count);
        vector_push(&view->nodes,
                    (struct node){arena_copy(&view->storage, name), NO_ID, .frame = NO_ID});
    }
    vector_push(&view->steps,
                (struct step){builder->made_up_nodes.items[id - 1], flags, PIECE_WHOLE});
}

static void add_label_step(struct builder *builder, struct labels labels, struct slice key)
{
    const struct recording *recording = builder->view->recording;
    AUTO_BUFFER struct buffer name = {0};
    for (size_t i = 0; i < labels.count; i++) {
        if (slice_equals(key, recording_string(recording, labels.items[i].key))) {
            buffer_add_item(&name, ",", "");
            label_write_value(recording, &labels.items[i], &name);
        }
    }
    if (name.size == 0)
        buffer_format(&name, "[no %.*s]", SLICE_PRINTF(key));
    add_made_up_step(builder, buffer_slice(&name), 0);
}

/* The first key is nearest the root, and so comes last. */
static struct span add_label_steps(struct builder *builder, struct labels labels, const char *keys)
{
    AUTO_VECTOR VECTOR(struct slice) names = {0};
    struct slice rest = slice_of(keys);
    for (struct slice key; slice_take_field(&rest, ',', &key);)
        vector_push(&names, slice_trim(key));
    struct span span = {(uint32_t)builder->view->steps.count, (uint32_t)names.count};
    while (names.count)
        add_label_step(builder, labels, names.items[--names.count]);
    return span;
}

static void add_label_spans(struct builder *builder)
{
    struct view *view = builder->view;
    const struct filters *filters = &view->settings.filters;
    size_t count = blob_pool_count(&view->recording->label_sets);
    view->label_spans = NEW_ARRAY(struct label_spans, count);
    for (uint32_t set = 0; set < count; set++) {
        struct labels labels = recording_labels(view->recording, set);
        view->label_spans[set].leaf = add_label_steps(builder, labels, filters->tag_leaf);
        view->label_spans[set].root = add_label_steps(builder, labels, filters->tag_root);
    }
    view->cuts_paths = true;
}

struct error *view_build_steps(struct view *view)
{
    static const char *const roots[MADE_UP_ROOT_COUNT] = {TRUNCATED_ROOT, UNWIND_FAILED_ROOT,
                                                          "[no stack]"};
    enum granularity granularity = view->settings.granularity;
    if (granularity != GRANULARITY_FUNCTIONS && granularity != GRANULARITY_MODULES)
        TRY(frames_resolve_lines(view->frames, NULL));
    view->settings.no_inlines |= granularity == GRANULARITY_MODULES;

    struct builder builder = {.view = view};
    add_frame_steps(&builder);
    view->first_root = (uint32_t)view->steps.count;
    for (size_t i = 0; i < MADE_UP_ROOT_COUNT; i++)
        add_made_up_step(&builder, slice_of(roots[i]), STEP_MADE_UP_ROOT);
    if (view->settings.filters.tag_root[0] || view->settings.filters.tag_leaf[0])
        add_label_spans(&builder);

    key_pool_deinit(&builder.keys);
    blob_pool_deinit(&builder.made_up_names);
    vector_deinit(&builder.made_up_nodes);
    return NULL;
}
