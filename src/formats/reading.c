#include "base/interrupt.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/format.h"

enum { CHECKPOINT_BYTES = 1 << 20 };

static size_t offset_of(const struct reading *reading, const char *position)
{
    return (size_t)(position - reading->bytes.data);
}

struct error *reading_pass_checkpoint(struct reading *reading, const char *position)
{
    size_t offset = offset_of(reading, position);
    reading->next_checkpoint = offset + CHECKPOINT_BYTES;
    progress_update(&reading->progress, (double)offset / (double)reading->bytes.size);
    return interrupt_check();
}

struct error *reading_error_at_byte(const struct reading *reading, const char *position,
                                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *cause = string_vformat(format, arguments);
    va_end(arguments);
    return error_create(ERROR_INPUT, "at byte %zu: %s", offset_of(reading, position), cause);
}

struct error *reading_error_at_line(const struct reading *reading, const char *position,
                                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *cause = string_vformat(format, arguments);
    va_end(arguments);
    size_t line = 1;
    for (const char *byte = reading->bytes.data; byte < position; byte++)
        line += *byte == '\n';
    return error_create(ERROR_INPUT, "line %zu: %s", line, cause);
}

void reading_note_damage(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *note = string_vformat(format, arguments);
    va_end(arguments);
    if (!reading->input->facts.damage)
        reading->input->facts.damage = recording_intern_text(reading->recording, note);
}

struct error *reading_add_column(struct reading *reading, const char *type, const char *unit,
                                 size_t *index)
{
    uint32_t type_id = recording_intern_text(reading->recording, type);
    uint32_t unit_id = recording_intern_text(reading->recording, unit);
    return input_add_column(reading->input, type_id, unit_id, index);
}

struct error *reading_find_column(struct reading *reading, struct slice type, const char *unit,
                                  size_t *index)
{
    uint32_t type_id = recording_intern_string(reading->recording, type);
    uint32_t unit_id = recording_intern_text(reading->recording, unit);
    for (*index = 0; *index < reading->input->columns.count; ++*index) {
        const struct column *column = &reading->input->columns.items[*index];
        if (column->type == type_id && column->unit == unit_id)
            return NULL;
    }
    return input_add_column(reading->input, type_id, unit_id, index);
}

struct error *check_stack_depth(size_t depth)
{
    if (depth > LIMIT_STACK_DEPTH)
        return error_create(ERROR_INPUT, "a stack is deeper than the limit of %u frames",
                            LIMIT_STACK_DEPTH);
    return NULL;
}

struct error *reading_check_limits(const struct reading *reading)
{
    const struct recording *recording = reading->recording;
    if (recording->longest_string > LIMIT_NAME_BYTES)
        return error_create(ERROR_INPUT, "a name is longer than the limit of %u bytes",
                            LIMIT_NAME_BYTES);
    if (recording->longest_inline_chain > LIMIT_INLINE_DEPTH)
        return error_create(ERROR_INPUT, "calls are inlined deeper than the limit of %u frames",
                            LIMIT_INLINE_DEPTH);
    if (recording->longest_inline_chain <= 1)
        return NULL;
    vector_foreach (sample, &reading->input->samples) {
        struct id_list stack = recording_stack(recording, sample->stack);
        if (stack.count * recording->longest_inline_chain > LIMIT_STACK_DEPTH)
            TRY(check_stack_depth(recording_count_frames(recording, stack)));
    }
    return NULL;
}

struct error *reading_intern_stack(struct reading *reading, struct id_list locations,
                                   uint32_t *stack)
{
    TRY(check_stack_depth(locations.count));
    *stack = blob_pool_intern_ids(&reading->recording->stacks, locations);
    return NULL;
}
