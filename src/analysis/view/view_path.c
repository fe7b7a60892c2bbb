/* Expanding a sample's stack into its path of steps. */
#include "analysis/view/view_parts.h"
#include "base/limits.h"

/* Nearly every span is this short. Writing that many steps whatever its length spares a branch that
 * cannot be predicted. */
enum { STEPS_AT_ONCE = 4 };

static inline uint32_t *write_span(uint32_t *out, struct span span)
{
    for (uint32_t i = 0; i < STEPS_AT_ONCE; i++)
        out[i] = span.first + i;
    for (uint32_t i = STEPS_AT_ONCE; UNLIKELY(i < span.count); i++)
        out[i] = span.first + i;
    return out + span.count;
}

static void add_span(id_vector *path, struct span span)
{
    for (uint32_t i = 0; i < span.count; i++)
        vector_push(path, span.first + i);
}

/* A guess is quicker than a count, but for a very deep stack it could ask for gigabytes. */
static size_t most_steps(const struct view *view, const struct view_sample *sample)
{
    size_t guess = (size_t)sample->depth * view->longest_span;
    if (LIKELY(guess <= LIMIT_STACK_DEPTH))
        return guess;
    size_t count = 0;
    for (size_t i = 0; i < sample->depth; i++)
        count += view->spans[sample->locations[i]].count;
    return count;
}

static void add_stack(const struct view *view, const struct view_sample *sample, id_vector *path)
{
    vector_reserve(path, path->count + most_steps(view, sample) + STEPS_AT_ONCE);
    const struct span *spans = view->spans;
    const uint32_t *locations = sample->locations;
    uint32_t *out = path->items + path->count;
    if (sample->depth)
        out = write_span(out, view_leaf_span(view, sample));
    for (size_t i = 1, depth = sample->depth; i < depth; i++)
        out = write_span(out, spans[locations[i]]);
    path->count = (size_t)(out - path->items);
}

uint32_t view_made_up_root(const struct view *view, const struct view_sample *sample)
{
    enum stack_class stack_class = stack_class_of(sample->fault);
    if (sample->depth == 0)
        return view->first_root + ROOT_NO_STACK;
    if (stack_class == STACK_TRUNCATED)
        return view->first_root + ROOT_TRUNCATED;
    if (stack_class == STACK_BROKEN && sample->fault != FAULT_UNMAPPED_CALLER)
        return view->first_root + ROOT_UNWIND_FAILED;
    return NO_ID;
}

static void add_made_up_root(const struct view *view, const struct view_sample *sample,
                             id_vector *path)
{
    uint32_t root = view_made_up_root(view, sample);
    if (root != NO_ID)
        vector_push(path, root);
}

static unsigned flags_at(const struct view *view, const id_vector *path, size_t index)
{
    return view->steps.items[path->items[index]].flags;
}

void view_unfiltered_path(const struct view *view, const struct view_sample *sample,
                          id_vector *path)
{
    path->count = 0;
    if (view->label_spans)
        add_span(path, view->label_spans[sample->labels].leaf);
    add_stack(view, sample, path);
    add_made_up_root(view, sample, path);
    if (view->label_spans)
        add_span(path, view->label_spans[sample->labels].root);
}

static void remove_flagged(const struct view *view, id_vector *path, unsigned flags)
{
    size_t kept = 0;
    for (size_t i = 0; i < path->count; i++) {
        path->items[kept] = path->items[i];
        kept += !(flags_at(view, path, i) & flags);
    }
    path->count = kept;
}

static void show_from(const struct view *view, id_vector *path)
{
    while (path->count && !(flags_at(view, path, path->count - 1) & 1U << FILTER_SHOW_FROM))
        path->count--;
}

static void prune_from(const struct view *view, id_vector *path)
{
    for (size_t i = 0; i < path->count; i++) {
        if (flags_at(view, path, i) & 1U << FILTER_PRUNE_FROM) {
            path->count -= i;
            memmove(path->items, path->items + i, path->count * sizeof *path->items);
            return;
        }
    }
}

/* Keeps the outermost step that is left of each location. */
static void fold_inlined(const struct view *view, id_vector *path)
{
    size_t kept = 0;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t step = path->items[i];
        if (i + 1 == path->count || !view_steps_share_frame(view, step, path->items[i + 1]))
            path->items[kept++] = step;
    }
    path->count = kept;
}

static void filtered_path(const struct view *view, const struct view_sample *sample,
                          id_vector *path)
{
    const char *const *filters = view->settings.filters.frames;
    view_unfiltered_path(view, sample, path);
    remove_flagged(view, path, STEP_HIDDEN);
    if (filters[FILTER_SHOW_FROM][0])
        show_from(view, path);
    if (filters[FILTER_PRUNE_FROM][0])
        prune_from(view, path);
    if (view->settings.no_inlines)
        fold_inlined(view, path);
    /* A made-up root is never all that is left of a real stack. */
    if (!(view->needs & VIEW_ROOTS) || (path->count == 1 && sample->depth))
        remove_flagged(view, path, STEP_MADE_UP_ROOT);
}

void view_path(const struct view *view, const struct view_sample *sample, id_vector *path)
{
    if (view->cuts_paths) {
        filtered_path(view, sample, path);
        return;
    }
    path->count = 0;
    add_stack(view, sample, path);
    if (view->needs & VIEW_ROOTS)
        add_made_up_root(view, sample, path);
}
