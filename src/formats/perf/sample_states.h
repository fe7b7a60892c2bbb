/* Gives the samples of a finished input their thread's state, which is known only once all switches
 * have been read. After this, builder_intern_sample can no longer find the input's samples. */
#pragma once

#include "profile/builder.h"

struct state_key {
    uint32_t id;
    uint32_t state;
};

struct stackless_key {
    uint32_t thread;
    uint32_t labels;
};

/* Ready once it has its `builder`. */
struct sample_states {
    struct recording_builder *builder;
    id_vector plain_labels;    /* by sample: 1 + its labels before it got a state, or 0 */
    id_vector labels_in_state; /* by label set and state; 0 until it is needed */

    KEY_POOL(struct state_key) twin_keys; /* a sample, and a state other than its own */
    id_vector twins;
    KEY_POOL(struct stackless_key) stackless_keys;
    id_vector stackless;
};

/* The sample that is like this one, in that state. The first state that is asked for goes to the
 * sample itself, so that most stacks are still checked or unwound only once. */
uint32_t sample_in_state(struct sample_states *states, uint32_t sample, enum thread_state state);

/* A sample of the thread that has no stack. */
uint32_t stackless_sample(struct sample_states *states, uint32_t thread, uint32_t labels,
                          enum thread_state state);

void sample_states_deinit(struct sample_states *states);
