#include "formats/json/trace_frames.h"

#include "formats/named_frames.h"

static uint32_t node_with_id(struct trace_frames *frames, struct slice id)
{
    uint32_t node = blob_pool_intern(&frames->ids, id) - 1;
    if (node == frames->tree.nodes.count) {
        vector_push(&frames->tree.nodes, (struct frame_node){NO_ID, NO_ID});
        vector_push(&frames->is_defined, false);
    }
    return node;
}

uint32_t trace_frames_node(struct trace_frames *frames, struct json *json)
{
    struct slice id = json_spelling(json);
    return id.size ? node_with_id(frames, id) : NO_ID;
}

void trace_frames_read(struct trace_frames *frames, struct recording_builder *builder,
                       struct json *json)
{
    json_for_members (json, id) {
        struct frame_node found = {NO_ID};
        struct named_frame frame = {0};
        json_for_members (json, key) {
            if (slice_equals(key, "name"))
                frame.name = json_string(json);
            else if (slice_equals(key, "parent"))
                found.parent = trace_frames_node(frames, json);
        }
        if (json->has_stopped || id.size == 0)
            continue;
        frame.name = frame.name.size ? frame.name : slice_of("(anonymous)");
        found.location =
            slice_equals(frame.name, "[root]") ? NO_ID : locate_named_frame(builder, &frame);
        uint32_t node = node_with_id(frames, id);
        frames->tree.nodes.items[node] = found;
        frames->is_defined.items[node] = true;
    }
}

bool trace_frames_are_whole(const struct trace_frames *frames)
{
    return frames->is_defined.count == 0 ||
           !memchr(frames->is_defined.items, false, frames->is_defined.count);
}

void trace_frames_deinit(struct trace_frames *frames)
{
    blob_pool_deinit(&frames->ids);
    frame_tree_deinit(&frames->tree);
    vector_deinit(&frames->is_defined);
}
