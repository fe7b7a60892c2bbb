#include "formats/legacy/stack_builder.h"

#include "formats/lines.h"
#include "formats/memory_map.h"

struct slice stack_builder_take_map(struct stack_builder *builder, struct slice text)
{
    const char *start = slice_find(text, "MAPPED_LIBRARIES:");
    if (!start)
        start = slice_find(text, "--- Memory map: ---");
    builder->has_map = start != NULL;
    if (!start)
        start = slice_end(text);
    memory_map_read(builder->reading, slice_between(start, slice_end(text)), &builder->space);
    return slice_between(text.data, start);
}

static uint32_t locate_java_frame(struct stack_builder *builder, uint64_t id)
{
    struct location location = {.given_frames = address_names_find(&builder->names, id)};
    if (!location.given_frames)
        reading_note_damage(builder->reading, "it ends before the names of some frames");
    return recording_intern_location(builder->reading->recording, location);
}

static uint32_t locate(struct stack_builder *builder, uint64_t address, bool is_return,
                       uint32_t frames)
{
    struct recording *recording = builder->reading->recording;
    uint32_t id = address_space_locate(&builder->space, recording, builder->reading->input, address,
                                       is_return ? LOCATION_RETURN : 0);
    /* The scripts that write names do not agree on which addresses they move back first. */
    if (!frames)
        frames = address_names_find(&builder->names, address - is_return);
    if (!frames)
        frames = address_names_find(&builder->names, address - !is_return);
    if (!frames)
        return id;
    struct location location = *recording_location(recording, id);
    location.given_frames = frames;
    return recording_intern_location(recording, location);
}

void stack_builder_push(struct stack_builder *builder, uint64_t address, uint32_t frames)
{
    size_t depth = builder->depth++;
    if (builder->style == ADDRESSES_JAVA_FRAMES) {
        vector_push(&builder->locations, locate_java_frame(builder, address));
        return;
    }
    bool is_return = depth > 0 || builder->style == ADDRESSES_RETURN;
    address += is_return && builder->style == ADDRESSES_IN_CALLS;
    if (depth == 0)
        builder->leaf = address;
    else if (depth == 1 && address == builder->leaf && builder->style != ADDRESSES_RETURN)
        return; /* a signal's context and the unwinder both gave it */
    vector_push(&builder->locations, locate(builder, address, is_return, frames));
}

/* "# 0xaddress name+0xoffset file:line", where the address is inside the call. */
static bool push_go_comment(struct stack_builder *builder, struct slice comment, uint64_t *address)
{
    comment = slice_trim_start(comment);
    if (!slice_starts_with(comment, "0x") || !slice_take_hex(&comment, address))
        return false;
    ++*address;
    uint32_t frames = 0;
    const char *plus = slice_find(comment, "+0x");
    if (plus) {
        struct slice place = slice_between(plus, slice_end(comment));
        struct slice offset;
        slice_take_word(&place, &offset);
        frames = intern_frame_at(builder->reading->recording,
                                 slice_trim(slice_between(comment.data, plus)), slice_trim(place));
    }
    stack_builder_push(builder, *address, frames);
    return true;
}

/* Go leaves out of its comments the runtime's frames at the leaf, and the runtime.goexit that
 * whole stacks end in. So a deep stack whose last address has a comment was cut. */
static bool push_go_comments(struct stack_builder *builder, struct slice row, size_t depth,
                             uint64_t last_address)
{
    struct slice text = slice_between(slice_end(row), slice_end(builder->reading->bytes));
    uint64_t address = 0;
    for (struct slice line; lines_take(&text, &line) && slice_take_prefix(&line, "#");)
        builder->has_go_comments |= push_go_comment(builder, line, &address);
    bool is_cut =
        address == last_address && (depth == OLD_GO_DEPTH_LIMIT || depth >= GO_DEPTH_LIMIT);
    if (is_cut && (builder->go_cut_depth == 0 || builder->depth < builder->go_cut_depth))
        builder->go_cut_depth = builder->depth;
    return builder->depth > 0;
}

bool stack_builder_push_row(struct stack_builder *builder, struct slice row)
{
    row = slice_trim_start(row);
    if (!slice_take_prefix(&row, "@"))
        return false;
    size_t depth = 0;
    uint64_t address = 0;
    struct slice word;
    for (struct slice rest = row; slice_take_word(&rest, &word); depth++) {
        if (!slice_starts_with(word, "0x") || !slice_to_hex(word, &address))
            return false;
    }
    if (builder->style == ADDRESSES_RETURN && push_go_comments(builder, row, depth, address))
        return true;
    while (slice_take_word(&row, &word) && slice_to_hex(word, &address))
        stack_builder_push(builder, address, 0);
    return true;
}

struct error *stack_builder_finish(struct stack_builder *builder, uint32_t labels, uint32_t *index)
{
    struct sample sample = {.labels = labels};
    TRY(reading_intern_stack(builder->reading, id_list_of(&builder->locations), &sample.stack));
    *index = input_intern_sample(builder->reading->input, sample);
    builder->deepest = MAX(builder->deepest, builder->locations.count);
    builder->locations.count = 0;
    builder->depth = 0;
    return NULL;
}

void stack_builder_describe(const struct stack_builder *builder, uint32_t depth_limit)
{
    struct facts *facts = &builder->reading->input->facts;
    if (builder->has_go_comments)
        facts->producer = PRODUCER_GO;
    if (facts->producer == PRODUCER_GO) {
        facts->stacks = STACKS_RUNTIME;
        facts->depth_limit =
            builder->go_cut_depth ? (uint32_t)builder->go_cut_depth : GO_DEPTH_LIMIT;
    } else if (builder->style == ADDRESSES_JAVA_FRAMES) {
        facts->stacks = STACKS_RUNTIME;
    } else {
        facts->stacks = builder->has_map ? STACKS_UNWOUND : STACKS_UNCHECKED;
        facts->depth_limit = builder->deepest <= depth_limit + 1 ? depth_limit : 0;
    }
}

void stack_builder_deinit(struct stack_builder *builder)
{
    address_space_deinit(&builder->space);
    address_names_deinit(&builder->names);
    vector_deinit(&builder->locations);
}
