#include "formats/jfr/stacks.h"

#include "formats/named_frames.h"

static struct slice symbol_of(struct jfr_chunk *chunk, struct jfr_value record, const char *field)
{
    struct jfr_value symbol = jfr_get(chunk, record, field);
    bool is_text = symbol.type && symbol.type->encoding == JFR_STRING;
    return jfr_text(chunk, is_text ? symbol : jfr_get(chunk, symbol, "string"));
}

/* A memo means one thing for each type, so a field of any other type than its own counts as absent.
 */
static struct jfr_value get_of_type(const struct jfr_chunk *chunk, struct jfr_value record,
                                    const char *field, const char *type)
{
    struct jfr_value value = jfr_get(chunk, record, field);
    return !value.type || slice_ends_with(value.type->name, type) ? value : (struct jfr_value){0};
}

static void add_replacing(struct buffer *out, struct slice text, char old, char new)
{
    for (size_t i = 0; i < text.size; i++)
        buffer_add_byte(out, (char)(text.data[i] == old ? new : text.data[i]));
}

/* The file is not recorded. By Java's rules it is named after the package and the outermost class.
 */
static void write_source_path(struct buffer *out, struct slice class_name)
{
    struct slice outermost = class_name;
    slice_take_field(&class_name, '$', &outermost);
    buffer_clear(out);
    /* The name of a hidden class ends in its address. */
    if (outermost.size && !slice_ends_with(outermost, "/") && !slice_find(outermost, "0x0")) {
        add_replacing(out, outermost, '.', '/');
        buffer_add_text(out, ".java");
    }
}

static uint32_t locate_method(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                              struct jfr_value method)
{
    struct slice class_name = symbol_of(chunk, jfr_get(chunk, method, "type"), "name");
    struct slice name = symbol_of(chunk, method, "name");
    struct named_frame frame = {.name = name.size ? name : slice_of("[unknown]")};
    /* async-profiler gives native code a descriptor that no method can have, and for its class a
     * library or nothing. */
    if (class_name.size == 0 || slice_ends_with(symbol_of(chunk, method, "descriptor"), ")L;")) {
        frame = parse_flame_frame(frame.name);
        frame.module = class_name;
        return locate_named_frame(chunk->reading->builder, &frame);
    }
    buffer_clear(&stacks->name);
    add_replacing(&stacks->name, class_name, '/', '.');
    buffer_add_byte(&stacks->name, '.');
    buffer_add(&stacks->name, frame.name);
    write_source_path(&stacks->file, class_name);
    frame = (struct named_frame){buffer_slice(&stacks->name), buffer_slice(&stacks->file)};
    return locate_named_frame(chunk->reading->builder, &frame);
}

static uint32_t locate_frame(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                             struct jfr_value frame)
{
    struct jfr_value method = get_of_type(chunk, frame, "method", ".Method");
    uint32_t unremembered = 0;
    uint32_t *memo = method.memo ? method.memo : &unremembered;
    if (*memo == 0)
        *memo = 1 + locate_method(stacks, chunk, method);
    uint32_t line = (uint32_t)jfr_number(chunk, jfr_get(chunk, frame, "lineNumber"));
    if (line == 0 || line > INT32_MAX)
        return *memo - 1;
    return relocate_to_line(chunk->reading->builder, *memo - 1, line);
}

/* Gives the location of the frame, and moves on to the next. Within a chunk, equal bytes are equal
 * frames, and most frames are in many stacks. */
static uint32_t take_frame(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                           struct jfr_value *frame)
{
    struct jfr_value whole = *frame;
    jfr_skip(chunk, frame->type, &frame->reader);
    struct jfr_frame_bytes bytes = {0};
    size_t size = (size_t)(frame->reader.next - whole.reader.next);
    if (UNLIKELY(size > sizeof bytes))
        return locate_frame(stacks, chunk, whole);
    memcpy(&bytes, whole.reader.next, size);
    uint32_t id = key_pool_intern(&stacks->frames, &bytes);
    if (id == stacks->frame_locations.count)
        vector_push(&stacks->frame_locations, locate_frame(stacks, chunk, whole));
    return stacks->frame_locations.items[id];
}

static struct error *read_stack(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                                struct jfr_value trace, struct sample *sample)
{
    struct facts *facts = &chunk->reading->input->facts;
    sample->is_cut = jfr_number(chunk, jfr_get(chunk, trace, "truncated")) != 0;
    if (trace.memo && *trace.memo) {
        sample->stack = *trace.memo - 1;
        return NULL;
    }
    uint64_t count;
    struct jfr_value frame = jfr_get_array(chunk, trace, "frames", &count);
    TRY(check_stack_depth(count));
    stacks->locations.count = 0;
    while (stacks->locations.count < count)
        vector_push(&stacks->locations, take_frame(stacks, chunk, &frame));
    TRY(builder_intern_stack(chunk->reading->builder, id_list_of(&stacks->locations),
                             &sample->stack));
    if (trace.memo)
        *trace.memo = 1 + sample->stack;
    if (sample->is_cut)
        facts->depth_limit = MAX(facts->depth_limit, (uint32_t)count);
    return NULL;
}

/* A virtual thread has no id of the system's, so those of one name are taken together. */
static struct sample sample_of_thread(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                                      struct jfr_value thread)
{
    struct recording_builder *builder = chunk->reading->builder;
    if (!thread.memo)
        return (struct sample){0};
    if (*thread.memo == 0) {
        struct slice name = jfr_text(chunk, jfr_get(chunk, thread, "javaName"));
        int64_t tid = (int64_t)jfr_number(chunk, jfr_get(chunk, thread, "osThreadId"));
        struct jfr_thread_key key = {
            tid > 0 ? tid : UNKNOWN_TASK,
            builder_intern_string(
                builder, name.size ? name : jfr_text(chunk, jfr_get(chunk, thread, "osName"))),
        };
        *thread.memo = 1 + key_pool_intern(&stacks->thread_keys, &key);
        if (*thread.memo > stacks->threads.count)
            vector_push(&stacks->threads,
                        sample_of_new_thread(
                            builder, (struct thread){UNKNOWN_TASK, key.tid, (uint32_t)key.name}));
    }
    return stacks->threads.items[*thread.memo - 1];
}

/* "[[Ljava/lang/String;" is java.lang.String[][]. */
static void write_class_name(struct buffer *out, struct slice name)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t dimensions = 0;
    while (slice_take_prefix(&name, "["))
        dimensions++;
    const char *letter =
        dimensions && name.size == 1 && *name.data ? strchr(letters, *name.data) : NULL;
    if (letter)
        name = slice_of(primitives[letter - letters]);
    else if (dimensions && slice_take_prefix(&name, "L"))
        slice_take_suffix(&name, ";");
    buffer_clear(out);
    add_replacing(out, name, '/', '.');
    buffer_repeat(out, "[]", dimensions);
}

static uint32_t with_class_label(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                                 uint32_t labels, struct jfr_value type)
{
    struct recording_builder *builder = chunk->reading->builder;
    if (!type.memo)
        return labels;
    if (*type.memo == 0) {
        write_class_name(&stacks->name, symbol_of(chunk, type, "name"));
        *type.memo = 1 + builder_intern_string(builder, buffer_slice(&stacks->name));
    }
    struct jfr_label_key key = {labels, *type.memo - 1};
    uint32_t index = key_pool_intern(&stacks->label_keys, &key);
    if (index == stacks->labels.count) {
        struct label label = {.key = builder_intern_text(builder, "class"), .text = key.class_name};
        vector_push(&stacks->labels, builder_add_to_labels(builder, labels, label));
    }
    return stacks->labels.items[index];
}

struct error *jfr_sample_of_event(struct jfr_stacks *stacks, struct jfr_chunk *chunk,
                                  struct jfr_value event, const char *class_field, uint32_t *index)
{
    struct jfr_value trace = get_of_type(chunk, event, "stackTrace", ".StackTrace");
    *index = NO_ID;
    if (trace.is_lost && chunk->is_cut)
        return NULL;
    struct jfr_value thread = get_of_type(chunk, event, "sampledThread", ".Thread");
    struct sample sample = sample_of_thread(
        stacks, chunk, thread.type ? thread : get_of_type(chunk, event, "eventThread", ".Thread"));
    if (class_field)
        sample.labels = with_class_label(stacks, chunk, sample.labels,
                                         get_of_type(chunk, event, class_field, ".Class"));
    TRY(read_stack(stacks, chunk, trace, &sample));
    *index = builder_intern_sample(chunk->reading->builder, sample);
    return NULL;
}

void jfr_stacks_leave_chunk(struct jfr_stacks *stacks)
{
    key_pool_deinit(&stacks->frames);
    vector_deinit(&stacks->frame_locations);
}

void jfr_stacks_deinit(struct jfr_stacks *stacks)
{
    key_pool_deinit(&stacks->thread_keys);
    vector_deinit(&stacks->threads);
    key_pool_deinit(&stacks->label_keys);
    vector_deinit(&stacks->labels);
    jfr_stacks_leave_chunk(stacks);
    vector_deinit(&stacks->locations);
    buffer_deinit(&stacks->name);
    buffer_deinit(&stacks->file);
}
