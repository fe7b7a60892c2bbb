#include "profile/input.h"

#include "base/limits.h"
#include "base/memory.h"
#include "profile/stack_copies.h"

struct input *input_create(const char *name, id_vector *first_sample_of_stack)
{
    struct input *input = NEW(struct input);
    input->name = string_copy(name);
    input->first_sample_of_stack = first_sample_of_stack;
    return input;
}

struct input *input_create_twin(const struct input *other)
{
    struct input *input = input_create(other->name, other->first_sample_of_stack);
    input->directory = other->directory ? string_copy(other->directory) : NULL;
    input->device = other->device;
    input->inode = other->inode;
    input->modified = other->modified;
    input->serial = other->serial;
    input->format = other->format;
    input->facts.damage = other->facts.damage;
    return input;
}

void input_destroy(struct input *input)
{
    vector_foreach (column, &input->columns) {
        vector_deinit(&column->values);
        vector_deinit(&column->counts);
        vector_deinit(&column->arc_values);
    }
    vector_deinit(&input->columns);
    vector_deinit(&input->comments);
    vector_deinit(&input->samples);
    id_table_deinit(&input->later_samples);
    key_pool_deinit(&input->arcs);
    vector_deinit(&input->arc_calls);
    key_pool_deinit(&input->modules);
    stack_copies_destroy(input->stack_copies);
    contents_deinit(&input->contents);
    free(input->name);
    free(input->directory);
    free(input);
}

void input_reserve_samples(struct input *input, size_t count)
{
    vector_reserve(&input->samples, count);
    vector_foreach (column, &input->columns) {
        vector_reserve(&column->values, count);
        vector_reserve(&column->counts, count);
    }
}

uint32_t input_intern_sample(struct input *input, struct sample sample)
{
    vector_extend(input->first_sample_of_stack, (size_t)sample.stack + 1);
    vector_reserve(&input->samples, input->samples.count + 1);
    uint32_t *first = &input->first_sample_of_stack->items[sample.stack];
    struct sample *samples = input->samples.items;
    if (*first >= input->samples.count || samples[*first].stack != sample.stack) {
        *first = (uint32_t)input->samples.count++;
        samples[*first] = sample;
    }
    if (memcmp(&samples[*first], &sample, sizeof sample) == 0)
        return *first;
    return key_pool_insert(&input->later_samples, samples, &input->samples.count, &sample,
                           sizeof sample);
}

struct error *overflow_error(void)
{
    return error_create(ERROR_INPUT, "a value or a sum overflows 64 bits");
}

struct error *input_add_column(struct input *input, uint32_t type, uint32_t unit, size_t *index)
{
    if (input->columns.count == LIMIT_SAMPLE_TYPES)
        return error_create(ERROR_INPUT, "more sample types than the limit of %u",
                            LIMIT_SAMPLE_TYPES);
    *index = input->columns.count;
    vector_push(&input->columns, (struct column){.type = type, .unit = unit, .scale = 1});
    return NULL;
}

struct error *column_add(struct column *column, uint32_t sample, int64_t value, int64_t count)
{
    if (value == INT64_MIN || count < 0 ||
        __builtin_add_overflow(column->magnitude, llabs(value), &column->magnitude) ||
        __builtin_add_overflow(column->total_count, count, &column->total_count))
        return overflow_error();
    column->total += value;
    TRY(value_add_at(&column->values, sample, value));
    return value_add_at(&column->counts, sample, count);
}

struct error *column_rescale(struct column *column, int64_t factor)
{
    if (__builtin_mul_overflow(column->magnitude, factor, &column->magnitude) ||
        __builtin_mul_overflow(column->scale, factor, &column->scale) ||
        __builtin_mul_overflow(column->period, factor, &column->period))
        return overflow_error();
    column->total *= factor;
    vector_foreach (value, &column->values)
        *value *= factor;
    return NULL;
}

struct error *input_add_arc(struct input *input, struct arc arc, int64_t calls, uint32_t *index)
{
    *index = key_pool_intern(&input->arcs, &arc);
    return value_add_at(&input->arc_calls, *index, calls);
}

struct error *column_add_to_arc(struct column *column, uint32_t arc, int64_t value)
{
    return value_add_at(&column->arc_values, arc, value);
}
