#include "formats/perf/sample_states.h"

static void set_state(struct sample_states *states, struct sample *sample, uint32_t plain_labels,
                      enum thread_state state)
{
    size_t index = (size_t)plain_labels * THREAD_STATE_COUNT + state;
    vector_extend(&states->labels_in_state, index + 1);
    uint32_t *labels = &states->labels_in_state.items[index];
    if (!*labels)
        *labels = state == STATE_UNKNOWN
                      ? plain_labels
                      : builder_add_state_label(states->builder, plain_labels, state);
    sample->labels = *labels;
    sample->state = (uint8_t)state;
}

static uint32_t append(struct sample_states *states, struct sample sample)
{
    struct input *input = states->builder->input;
    vector_push(&input->samples, sample);
    return (uint32_t)input->samples.count - 1;
}

uint32_t sample_in_state(struct sample_states *states, uint32_t sample, enum thread_state state)
{
    struct sample *original = &states->builder->input->samples.items[sample];
    vector_extend(&states->plain_labels, (size_t)sample + 1);
    uint32_t *plain_labels = &states->plain_labels.items[sample];
    if (!*plain_labels) {
        *plain_labels = original->labels + 1;
        set_state(states, original, original->labels, state);
    }
    if (original->state == state)
        return sample;
    uint32_t index = key_pool_intern(&states->twin_keys, (&(struct state_key){sample, state}));
    if (index == states->twins.count) {
        struct sample twin = *original;
        set_state(states, &twin, *plain_labels - 1, state);
        vector_push(&states->twins, append(states, twin));
    }
    return states->twins.items[index];
}

uint32_t stackless_sample(struct sample_states *states, uint32_t thread, uint32_t labels,
                          enum thread_state state)
{
    uint32_t index =
        key_pool_intern(&states->stackless_keys, (&(struct stackless_key){thread, labels}));
    if (index == states->stackless.count)
        vector_push(&states->stackless,
                    append(states, (struct sample){.labels = labels, .thread = thread}));
    return sample_in_state(states, states->stackless.items[index], state);
}

void sample_states_deinit(struct sample_states *states)
{
    vector_deinit(&states->plain_labels);
    vector_deinit(&states->labels_in_state);
    key_pool_deinit(&states->twin_keys);
    vector_deinit(&states->twins);
    key_pool_deinit(&states->stackless_keys);
    vector_deinit(&states->stackless);
}
