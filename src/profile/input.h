/* One profile that was loaded: its samples and call arcs, with a column of values for each sample
 * type. Ids refer to the recording's dictionary. Once its reader returns, an input never changes.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/file.h"
#include "base/pool.h"
#include "profile/facts.h"

struct sample {
    uint32_t stack;
    uint32_t labels;
    uint32_t stack_copy; /* 1 + the index of the copy whose frames continue `stack`, or 0 */
};

enum arc_flags {
    /* The file tells levels of recursion apart, and this call is to a level below the first. */
    ARC_REENTERS = 1 << 0,
};

/* Calls from one place to another. The own costs of an input with arcs are one-frame samples. */
struct arc {
    uint32_t caller; /* a location */
    uint32_t callee; /* a location */
    uint32_t flags;
};

/* One sample type. Its vectors may be shorter than the samples or arcs: the rest is zero. */
struct column {
    uint32_t type;          /* a string, such as "cpu" */
    uint32_t unit;          /* a string, such as "nanoseconds" */
    int64_t scale;          /* stored values are this many times the true ones, to keep fractions */
    int64_t period;         /* the stored value of one raw sample, if all weigh the same; else 0 */
    bool is_exact;          /* everything was counted, so there is no sampling noise */
    bool lacks_call_chains; /* its samples are bare leaves, whatever the facts say of stacks */

    value_vector values;     /* by sample */
    value_vector counts;     /* by sample: the raw samples behind the value; empty if unknown */
    value_vector arc_values; /* by arc: the cost of the callee under these calls, if known */

    int64_t total;
    int64_t total_count;
    int64_t magnitude; /* the sum of absolute values: while it fits, no partial sum overflows */
};

struct input {
    char *name;      /* as the user gave it */
    char *directory; /* where binaries and perf maps "beside the profile" are; NULL for a stream */
    dev_t device;    /* with `inode`, the file that no output may overwrite */
    ino_t inode;
    time_t modified;
    uint32_t serial; /* unique in the recording, from 1 */
    const char *format;
    size_t part_count; /* it was also read from this many files beside it: data.0, data.1... */
    struct facts facts;
    id_vector comments; /* strings */

    VECTOR(struct column) columns;
    size_t default_column;
    VECTOR(struct sample) samples;

    /* Most stacks have one sample, which is found through the stack's id. Only the others are
     * hashed. The array is the recording's, which fills one input at a time. */
    id_vector *first_sample_of_stack;
    struct id_table later_samples;

    KEY_POOL(struct arc) arcs;
    value_vector arc_calls; /* by arc */
    bool counts_calls;      /* `arc_calls` are real call counts */
    bool arcs_have_values;  /* else costs must be shared out along the arcs by their calls */
    bool arcs_have_levels;  /* ARC_REENTERS is set wherever it applies */

    KEY_POOL(uint32_t) modules;
    uint32_t main_module; /* 0 if unknown */

    struct stack_copies *stack_copies; /* NULL unless facts.stacks is STACKS_COPIED */
    /* Its locations stand for whole functions, until load_in_detail is called. */
    bool is_summary;
    struct contents contents; /* the file, kept only for stack copies and for a summary */
};

struct input *input_create(const char *name, id_vector *first_sample_of_stack);

/* An empty input of the same origin, to take the other's place. */
struct input *input_create_twin(const struct input *other);
void input_destroy(struct input *input);

/* Appends a column, with a scale of 1, and gives its index. */
MUST_CHECK struct error *input_add_column(struct input *input, uint32_t type, uint32_t unit,
                                          size_t *index);

/* Makes room in the columns that are there, so that adding that many moves nothing. */
void input_reserve_samples(struct input *input, size_t count);

/* Equal samples share an index, so that memory follows the distinct stacks. */
uint32_t input_intern_sample(struct input *input, struct sample sample);

/* Adds `value`, which stands for `count` raw samples (0 if unknown). Fails on overflow. */
MUST_CHECK struct error *column_add(struct column *column, uint32_t sample, int64_t value,
                                    int64_t count);

/* Multiplies the scale and all stored values by `factor`. Fails on overflow. */
MUST_CHECK struct error *column_rescale(struct column *column, int64_t factor);

/* Finds or adds the arc, adds to its calls, and gives its index. Fails on overflow. */
MUST_CHECK struct error *input_add_arc(struct input *input, struct arc arc, int64_t calls,
                                       uint32_t *index);
MUST_CHECK struct error *column_add_to_arc(struct column *column, uint32_t arc, int64_t value);

/* The error for any sum or product that does not fit. */
MUST_CHECK NEVER_NULL struct error *overflow_error(void);

static inline int64_t value_at(const value_vector *values, size_t index)
{
    return index < values->count ? values->items[index] : 0;
}

/* Fails on overflow. */
MUST_CHECK static inline struct error *value_add_at(value_vector *values, size_t index,
                                                    int64_t value)
{
    if (value == 0)
        return NULL;
    vector_extend(values, index + 1);
    int64_t *sum = &values->items[index];
    return __builtin_add_overflow(*sum, value, sum) ? overflow_error() : NULL;
}
