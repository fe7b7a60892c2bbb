#include "formats/pprof/plain_samples.h"

#include "base/memory.h"
#include "base/rounding.h"
#include "profile/units.h"

struct plain_key {
    uint32_t stack;
    uint32_t labels;
};

/* Most stacks have one sample, so only the samples of the others are hashed. */
static void group_shares(struct plain_samples *samples, size_t stack_count)
{
    const struct input *input = samples->input;
    AUTO_FREE uint32_t *uses = NEW_ARRAY(uint32_t, stack_count);
    vector_foreach (share, &input->samples)
        uses[share->stack]++;
    AUTO_KEY_POOL KEY_POOL(struct plain_key) keys = {0};
    AUTO_VECTOR id_vector sample_of_key = {0};
    AUTO_FREE uint32_t *sample_of_share = NEW_ARRAY(uint32_t, input->samples.count);
    for (size_t i = 0; i < input->samples.count; i++) {
        struct plain_key key = {input->samples.items[i].stack, input->samples.items[i].labels};
        if (uses[key.stack] == 1) {
            sample_of_share[i] = (uint32_t)samples->count++;
            continue;
        }
        uint32_t id = key_pool_intern(&keys, &key);
        if (id == sample_of_key.count)
            vector_push(&sample_of_key, (uint32_t)samples->count++);
        sample_of_share[i] = sample_of_key.items[id];
    }
    grouping_init(&samples->shares, samples->count, sample_of_share, sizeof *sample_of_share,
                  input->samples.count);
}

/* Values with fractions are written in the finest unit, where rounding costs least. */
static struct plain_column round_column(const struct plain_samples *samples,
                                        struct recording_builder *builder,
                                        const struct column *column)
{
    struct plain_column plain = {.unit = column->unit};
    struct rounder rounder = {(long double)column->scale};
    const struct unit *unit = unit_find(recording_string(builder->recording, column->unit));
    if (unit && column->scale > 1) {
        plain.unit = builder_intern_text(builder, unit->dimension == DIMENSION_TIME ? "nanoseconds"
                                                                                    : "bytes");
        rounder.divisor /= (long double)unit->size;
    }
    plain.period = rounder_next(&(struct rounder){rounder.divisor}, column->period);
    vector_reserve(&plain.values, samples->count);
    for (uint32_t i = 0; i < samples->count; i++) {
        struct id_list shares = grouping_items(&samples->shares, i);
        int64_t sum = 0;
        for (size_t share = 0; share < shares.count; share++)
            sum += value_map_get(&column->values, shares.items[share]);
        vector_push(&plain.values, rounder_next(&rounder, sum));
    }
    return plain;
}

void plain_samples_init(struct plain_samples *samples, struct recording_builder *builder)
{
    *samples = (struct plain_samples){.input = builder->input};
    group_shares(samples, blob_pool_count(&builder->recording->stacks));
    vector_foreach (column, &builder->input->columns)
        vector_push(&samples->columns, round_column(samples, builder, column));
}

void plain_samples_deinit(struct plain_samples *samples)
{
    grouping_deinit(&samples->shares);
    vector_foreach (column, &samples->columns)
        vector_deinit(&column->values);
    vector_deinit(&samples->columns);
}
