/* The pass that most reports rest on: flat and cum for every node of a view. */
#pragma once

#include "analysis/view/view.h"

struct cost {
    int64_t flat;
    int64_t cum; /* a sample counts once, however often the node is in its stack */
    bool is_ever_called;
    bool is_ever_inlined;
};

/* `weights` has one for each of the view's samples. The result is by node; the caller frees it. */
MUST_CHECK struct error *tally(const struct view *view, const value_vector *weights,
                               struct cost **costs);

/* The same by other keys than nodes: `steps` is a copy of the view's, with a key below `key_count`
 * as each step's node. */
MUST_CHECK struct error *tally_by_key(const struct view *view, const struct step *steps,
                                      size_t key_count, struct cost **costs);

/* Into how many parts, for as many threads, a pass over the view's samples is worth splitting. */
size_t view_part_count(const struct view *view);

/* The index of the first sample of a part; that of part `part_count` is the end. */
static inline size_t view_part_start(const struct view *view, size_t part, size_t part_count)
{
    return view->samples.count * part / part_count;
}
