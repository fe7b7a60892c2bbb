/* The stages by which view_init builds a view, in their order. */
#pragma once

#include "analysis/view/view.h"

/* Fills the samples and their values, the arcs, and the total. */
MUST_CHECK struct error *view_gather_samples(struct view *view);

/* Fills the nodes, steps and spans. */
MUST_CHECK struct error *view_build_steps(struct view *view);

/* Gives the leaves of inputs with arcs the stacks that those arcs suggest. */
MUST_CHECK struct error *view_estimate_stacks(struct view *view);

/* Cuts the profiler's own frames off the samples. */
MUST_CHECK struct error *view_drop_own_frames(struct view *view);

/* Sets the steps' flags for the user's filters, and removes the samples that do not pass. */
MUST_CHECK struct error *view_apply_filters(struct view *view);

/* Sets what percentages are of, going by the samples that are there now. */
void view_take_total(struct view *view);

/* Like view_path, but before any step is hidden or cut by the user's filters. */
void view_unfiltered_path(const struct view *view, const struct view_sample *sample,
                          id_vector *path);

/* The step that the sample hangs under, or NO_ID if it has a real root. */
uint32_t view_made_up_root(const struct view *view, const struct view_sample *sample);

/* The steps of the sample's first location, which it must have. */
static inline struct span view_leaf_span(const struct view *view, const struct view_sample *sample)
{
    struct span span = view->spans[sample->locations[0]];
    uint32_t first = MAX(span.first, sample->first_step);
    return (struct span){first, span.first + span.count - first};
}

/* For a pass that is at sample `index`, and looks only at the two ends of each stack. */
static inline void view_prefetch_ends(const struct view *view, size_t index)
{
    enum { LOOK_AHEAD = 16 };
    const struct view_sample *later =
        &view->samples.items[MIN(index + LOOK_AHEAD, view->samples.count - 1)];
    __builtin_prefetch(later->locations);
    __builtin_prefetch(later->locations + later->depth - (later->depth > 0));
}
