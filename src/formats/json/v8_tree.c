#include "formats/json/v8_tree.h"

#include <inttypes.h>

#include "base/bisect.h"
#include "base/divisors.h"
#include "formats/named_frames.h"

/* `first` is the number of the first line: 0, or 1 in the oldest files. */
static void read_frame_member(struct json *json, struct slice key, int first,
                              struct named_frame *frame)
{
    if (slice_equals(key, "functionName"))
        frame->name = json_string(json);
    else if (slice_equals(key, "url"))
        frame->file = json_string(json);
    else if (slice_equals(key, "lineNumber"))
        frame->start_line = json_line(json, first);
    else if (slice_equals(key, "columnNumber"))
        frame->start_column = json_line(json, first);
}

static uint32_t locate(struct v8_tree *tree, struct named_frame frame)
{
    if (slice_equals(frame.name, "(root)"))
        return NO_ID;
    AUTO_BUFFER struct buffer path = {0};
    frame.name = frame.name.size ? frame.name : slice_of("(anonymous)");
    frame.file = path_of_url(frame.file, &path);
    frame.is_local = true;
    return locate_named_frame(tree->reading->builder, &frame);
}

/* The text up to the first closing brace is a whole object if it was one before. */
static uint32_t read_call_frame(struct v8_tree *tree, struct json *json)
{
    enum { LONGEST_REMEMBERED = 1024 };
    struct slice text = slice_head(slice_between(json->next, json->end), LONGEST_REMEMBERED);
    const char *brace = memchr(text.data, '}', text.size);
    text.size = brace ? (size_t)(brace + 1 - text.data) : 0;
    uint32_t known = brace ? blob_pool_find(&tree->frame_texts, text) : NO_ID;
    if (known != NO_ID) {
        json->next = slice_end(text);
        return tree->frame_locations.items[known - 1];
    }
    struct named_frame frame = {0};
    json_for_members (json, key)
        read_frame_member(json, key, 0, &frame);
    uint32_t location = locate(tree, frame);
    if (brace && !json->has_stopped && json->next == slice_end(text)) {
        blob_pool_intern(&tree->frame_texts, text);
        vector_push(&tree->frame_locations, location);
    }
    return location;
}

static void read_position_ticks(struct v8_tree *tree, struct json *json, struct v8_node *node)
{
    uint32_t sum = 0;
    node->first_line = (uint32_t)tree->lines.count;
    json_for_items (json) {
        uint32_t line = 0;
        uint32_t ticks = 0;
        json_for_members (json, key) {
            if (slice_equals(key, "line"))
                line = json_line(json, 1);
            else if (slice_equals(key, "ticks"))
                ticks = json_index(json);
        }
        if (ticks > 0 && ticks < INT32_MAX - sum) {
            sum += ticks;
            vector_push(&tree->lines, (struct v8_line){line, sum});
        }
    }
    node->line_count = (uint32_t)tree->lines.count - node->first_line;
}

/* NOLINTBEGIN(misc-no-recursion): LIMIT_JSON_NESTING bounds it. */
static struct error *read_children(struct v8_tree *tree, struct json *json, uint32_t parent)
{
    json_for_items (json) {
        int64_t id;
        if (json_integer(json, &id)) {
            vector_push(&tree->links, (struct v8_link){id, parent});
        } else if (json_peek(json) == '{') {
            size_t child = tree->nodes.count;
            TRY(v8_tree_read_node(tree, json));
            tree->frames.nodes.items[child].parent = parent;
        }
    }
    return NULL;
}

struct error *v8_tree_read_node(struct v8_tree *tree, struct json *json)
{
    uint32_t index = (uint32_t)tree->nodes.count;
    vector_push(&tree->nodes, (struct v8_node){0});
    vector_push(&tree->frames.nodes, (struct frame_node){NO_ID, NO_ID});
    struct v8_node node = {0};
    struct named_frame own_frame = {0}; /* the oldest files have no "callFrame" */
    bool has_call_frame = false;
    int64_t id;
    json_for_members (json, key) {
        if (slice_equals(key, "id") && json_integer(json, &id)) {
            if (id_map_get(&tree->ids, (uint64_t)id) != NO_ID)
                return error_create(ERROR_INPUT, "two nodes have the id %" PRId64, id);
            id_map_set(&tree->ids, (uint64_t)id, index);
        } else if (slice_equals(key, "callFrame")) {
            tree->frames.nodes.items[index].location = read_call_frame(tree, json);
            has_call_frame = !json->has_stopped;
        } else if (slice_equals(key, "hitCount") || slice_equals(key, "selfSize")) {
            node.own = json_integer_or(json, 0);
        } else if (slice_equals(key, "children")) {
            TRY(read_children(tree, json, index));
        } else if (slice_equals(key, "parent") && json_integer(json, &id)) {
            vector_push(&tree->links, (struct v8_link){id, index, true});
        } else if (slice_equals(key, "positionTicks")) {
            read_position_ticks(tree, json, &node);
        } else {
            read_frame_member(json, key, 1, &own_frame);
        }
    }
    if (!has_call_frame) {
        if (json->has_stopped && own_frame.name.size == 0)
            own_frame.name = slice_of("[unknown]");
        tree->frames.nodes.items[index].location = locate(tree, own_frame);
    }
    tree->nodes.items[index] = node;
    return NULL;
}
/* NOLINTEND(misc-no-recursion) */

struct error *v8_tree_find(const struct v8_tree *tree, int64_t id, uint32_t *node)
{
    *node = id_map_get(&tree->ids, (uint64_t)id);
    return *node == NO_ID ? error_create(ERROR_INPUT, "no node has the id %" PRId64, id) : NULL;
}

struct error *v8_tree_link(struct v8_tree *tree, bool is_cut)
{
    vector_foreach (link, &tree->links) {
        uint32_t other;
        if (is_cut && !link->is_to_parent && id_map_get(&tree->ids, (uint64_t)link->id) == NO_ID)
            continue;
        TRY(v8_tree_find(tree, link->id, &other));
        uint32_t parent = link->is_to_parent ? other : link->node;
        uint32_t *known = &tree->frames.nodes.items[link->is_to_parent ? link->node : other].parent;
        if (*known != NO_ID && *known != parent)
            return error_create(ERROR_INPUT, "a node has two parents, near the id %" PRId64,
                                link->id);
        *known = parent;
    }
    vector_deinit(&tree->links);
    return NULL;
}

struct error *v8_tree_sample(struct v8_tree *tree, uint32_t node, uint32_t line, uint32_t *sample)
{
    struct recording_builder *builder = tree->reading->builder;
    uint32_t location = tree->frames.nodes.items[node].location;
    if (location != NO_ID && line)
        location = relocate_to_line(builder, location, line);
    struct sample found = tree->blank;
    TRY(frame_tree_stack_with_leaf(&tree->frames, tree->reading, node, location, &found.stack));
    *sample = builder_intern_sample(builder, found);
    return NULL;
}

/* `*known` is 1 + the sample, or 0 until that has been looked up. */
static struct error *find_sample(struct v8_tree *tree, uint32_t node, uint32_t line,
                                 uint32_t *known, uint32_t *sample)
{
    if (*known == 0) {
        TRY(v8_tree_sample(tree, node, line, sample));
        *known = *sample + 1;
    }
    *sample = *known - 1;
    return NULL;
}

/* A step that reaches each of `count` places once before it repeats, and spreads them well. */
static int64_t choose_stride(int64_t count)
{
    int64_t stride = count * 5 / 8;
    while (greatest_common_divisor(stride, count) != 1)
        stride++;
    return stride;
}

static bool ends_before(const void *line, const void *tick)
{
    return ((const struct v8_line *)line)->ticks_so_far <= *(const int64_t *)tick;
}

struct error *v8_tree_next_sample(struct v8_tree *tree, uint32_t node, uint32_t *sample)
{
    struct v8_node *found = &tree->nodes.items[node];
    if (found->line_count == 0)
        return find_sample(tree, node, 0, &found->sample, sample);
    struct v8_line *lines = &tree->lines.items[found->first_line];
    int64_t ticks = lines[found->line_count - 1].ticks_so_far;
    int64_t hits = found->own > ticks && found->own < INT32_MAX ? found->own : ticks;
    int64_t tick = found->visits++ % hits * choose_stride(hits) % hits;
    if (tick >= ticks)
        return find_sample(tree, node, 0, &found->sample, sample);
    size_t low = count_preceding(lines, found->line_count, sizeof *lines, ends_before, &tick);
    return find_sample(tree, node, lines[low].line, &lines[low].sample, sample);
}

static struct error *add_value(struct v8_tree *tree, struct column *column, uint32_t node,
                               uint32_t line, int64_t value, bool counts_samples)
{
    uint32_t sample;
    if (value <= 0)
        return NULL;
    TRY(v8_tree_sample(tree, node, line, &sample));
    return column_add(column, sample, value, counts_samples ? value : 0);
}

struct error *v8_tree_add_own_values(struct v8_tree *tree, struct column *column,
                                     bool counts_samples)
{
    for (uint32_t index = 0; index < tree->nodes.count; index++) {
        const struct v8_node *node = &tree->nodes.items[index];
        int64_t added = 0;
        for (size_t i = 0; i < node->line_count; i++) {
            const struct v8_line *line = &tree->lines.items[node->first_line + i];
            int64_t so_far = MIN(line->ticks_so_far, MAX(node->own, 0));
            TRY(add_value(tree, column, index, line->line, so_far - added, counts_samples));
            added = so_far;
        }
        TRY(add_value(tree, column, index, 0, node->own - added, counts_samples));
    }
    return NULL;
}

void v8_tree_deinit(struct v8_tree *tree)
{
    frame_tree_deinit(&tree->frames);
    vector_deinit(&tree->nodes);
    vector_deinit(&tree->lines);
    id_map_deinit(&tree->ids);
    vector_deinit(&tree->links);
    blob_pool_deinit(&tree->frame_texts);
    vector_deinit(&tree->frame_locations);
}
