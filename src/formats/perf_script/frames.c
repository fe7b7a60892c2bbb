#include "formats/perf_script/frames.h"

#include "formats/lines.h"

static bool take_address(struct slice *line, uint64_t *address)
{
    struct slice word;
    return slice_take_word(line, &word) && slice_to_hex(word, address);
}

bool script_frame_starts(struct slice line)
{
    uint64_t address;
    return take_address(&line, &address);
}

/* Cuts "(object)" off the end of `text`. A blank precedes its parentheses, which tells it from a
 * parameter list. */
static bool take_object(struct slice *text, struct slice *object)
{
    if (!slice_ends_with(*text, ")"))
        return false;
    size_t depth = 0;
    for (size_t i = text->size; i-- > 1;) {
        depth += text->data[i] == ')';
        if (text->data[i] != '(' || --depth > 0)
            continue;
        if (!is_blank(text->data[i - 1]))
            return false;
        *object = slice_between(text->data + i + 1, slice_end(*text) - 1);
        text->size = i;
        return true;
    }
    return false;
}

static struct slice without_offset(struct slice text)
{
    const char *plus = text.size ? memrchr(text.data, '+', text.size) : NULL;
    struct slice digits = plus ? slice_between(plus, slice_end(text)) : slice_of("");
    uint64_t offset;
    if (slice_take_prefix(&digits, "+0x") && slice_to_hex(digits, &offset))
        return slice_between(text.data, plus);
    return text;
}

/* perf also writes the names of kernel modules in brackets. */
static bool is_kernel_object(struct slice object)
{
    static const char *const user_memory[] = {"[anon",  "[JIT]",      "[heap]", "[stack",
                                              "[vdso]", "[vsyscall]", NULL};
    /* For code that the kernel generates, perf prints the KSYMBOL record's name as the object. */
    static const char *const generated[] = {"bpf_", "ftrace_trampoline", "kprobe_", NULL};
    if (slice_starts_with(object, "["))
        return !slice_starts_with_any(object, user_memory);
    return slice_starts_with_any(object, generated) || slice_find(object, "vmlinux") ||
           slice_ends_with(object, ".ko") || slice_find(object, ".ko.");
}

static enum module_kind kind_of_object(struct slice object)
{
    if (slice_equals(object, "[unknown]") || slice_equals(object, "unknown"))
        return MODULE_UNMAPPED;
    if (slice_find(object, "/perf-") && slice_ends_with(object, ".map"))
        return MODULE_ANONYMOUS;
    return is_kernel_object(object) ? MODULE_KERNEL : module_kind_of_path(object);
}

static uint32_t intern_object(struct recording_builder *builder, struct slice object)
{
    slice_take_suffix(&object, " (deleted)");
    struct module module = {.kind = kind_of_object(object), .offsets = OFFSETS_MEANINGLESS};
    if (module.kind != MODULE_UNMAPPED)
        module.path = builder_intern_string(builder, object);
    uint32_t id = builder_intern_module(builder, &module);
    /* The module in which resolve/stacks/twins.h looks for the code of these frames. */
    module.offsets = OFFSETS_IN_FILE;
    if (module.kind == MODULE_FILE)
        builder_intern_module(builder, &module);
    return id;
}

static void push_function(struct script_frames *frames, struct slice name)
{
    struct given_function function = {.name = builder_intern_string(frames->builder, name)};
    vector_push(&frames->inline_chain,
                (struct given_frame){builder_intern_given_function(frames->builder, function)});
}

static void push_given_frames(struct script_frames *frames, uint32_t id)
{
    struct given_frames given = recording_given_frames(frames->builder->recording, id);
    for (size_t i = 0; i < given.count; i++)
        vector_push(&frames->inline_chain, given.items[i]);
}

/* Interns the inline chain, and empties it. */
static uint32_t take_inline_chain(struct script_frames *frames)
{
    struct given_frames chain = {frames->inline_chain.items, frames->inline_chain.count};
    frames->inline_chain.count = 0;
    return builder_intern_given_frames(frames->builder, chain);
}

/* In generated code, Java's agents write inlined methods as "caller->callee". */
static uint32_t intern_symbol(struct script_frames *frames, struct slice symbol, bool is_generated)
{
    if (symbol.size == 0 || slice_equals(symbol, "[unknown]"))
        return 0;
    bool may_be_chain = is_generated && !slice_find(symbol, "operator->");
    for (size_t end = symbol.size; may_be_chain && end > 2; end--) {
        if (end < symbol.size && slice_ends_with(slice_head(symbol, end), "->")) {
            push_function(frames, slice_trim(slice_skip(symbol, end)));
            symbol.size = end - 2;
        }
    }
    push_function(frames, slice_trim(symbol));
    return take_inline_chain(frames);
}

static bool parse_frame(struct script_frames *frames, struct slice line, struct script_frame *frame)
{
    *frame = (struct script_frame){.id = NO_ID};
    if (!take_address(&line, &frame->location.offset))
        return false;
    frame->is_cookie = slice_starts_with(slice_trim_start(line), "(cookie)");
    if (frame->is_cookie)
        return true;
    struct slice object;
    frame->has_object = take_object(&line, &object);
    frame->is_inlined = frame->has_object && slice_equals(object, "inlined");
    if (frame->has_object && !frame->is_inlined)
        frame->location.module = intern_object(frames->builder, without_offset(object));
    bool is_generated =
        recording_module(frames->builder->recording, frame->location.module)->kind ==
        MODULE_ANONYMOUS;
    frame->location.given_frames =
        intern_symbol(frames, without_offset(slice_trim(line)), is_generated);
    frame->id =
        frame->is_inlined ? NO_ID : builder_intern_location(frames->builder, frame->location);
    return true;
}

bool script_frames_add(struct script_frames *frames, struct slice line)
{
    uint32_t id = blob_pool_find(&frames->lines, line);
    if (id == NO_ID) {
        struct script_frame frame;
        if (!parse_frame(frames, line, &frame))
            return false;
        id = blob_pool_intern(&frames->lines, line);
        vector_push(&frames->parsed, frame);
    }
    if (id)
        vector_push(&frames->chain, frames->parsed.items[id - 1]);
    return id != 0;
}

bool script_frames_add_source(struct script_frames *frames, struct slice line)
{
    if (frames->chain.count == 0)
        return false;
    struct script_frame *frame = &vector_last(&frames->chain);
    struct slice file = slice_trim_start(line);
    frame->is_inlined |= slice_take_suffix(&file, " (inlined)");
    size_t size = file.size;
    uint32_t number = take_line_number(&file);
    if (number == 0 || frame->location.given_frames == 0)
        return file.size < size || slice_ends_with(file, "]") || slice_ends_with(file, "?");

    push_given_frames(frames, frame->location.given_frames);
    frames->inline_chain.items[0].file = builder_intern_string(frames->builder, file);
    frames->inline_chain.items[0].line = number;
    frame->location.given_frames = take_inline_chain(frames);
    frame->id = NO_ID;
    return true;
}

bool script_frames_take_cookie(struct script_frames *frames, uint64_t *cookie)
{
    if (frames->chain.count == 0 || !vector_last(&frames->chain).is_cookie)
        return false;
    *cookie = frames->chain.items[--frames->chain.count].location.offset;
    return true;
}

struct id_list script_frames_take(struct script_frames *frames)
{
    frames->locations.count = 0;
    for (size_t i = 0; i < frames->chain.count; i++) {
        const struct script_frame *frame = &frames->chain.items[i];
        if (LIKELY(frame->id != NO_ID && !frame->is_inlined && !frames->inline_chain.count)) {
            vector_push(&frames->locations, frame->id);
            continue;
        }
        /* Inlined frames come before the frame of the function that holds them, and have its
         * address. perf marks that outer frame "(inlined)" too if its symbol and its DWARF name
         * differ, so a chain also ends where the address changes. */
        push_given_frames(frames, frame->location.given_frames);
        if (frame->is_inlined && i + 1 < frames->chain.count &&
            frame[1].location.offset == frame->location.offset)
            continue;
        struct location location = frame->location;
        location.given_frames = take_inline_chain(frames);
        vector_push(&frames->locations, builder_intern_location(frames->builder, location));
    }
    frames->chain.count = 0;
    return id_list_of(&frames->locations);
}

void script_frames_deinit(struct script_frames *frames)
{
    vector_deinit(&frames->chain);
    blob_pool_deinit(&frames->lines);
    vector_deinit(&frames->parsed);
    vector_deinit(&frames->inline_chain);
    vector_deinit(&frames->locations);
}
