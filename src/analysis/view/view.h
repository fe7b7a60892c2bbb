/* A view: the selected samples, filtered, with each frame mapped to the node that shows it.
 * Every report is a pass over one.
 *
 * A stack expands to a path of steps, leaf first. Step i stands for frame i of the resolution, and
 * made-up steps (roots, labels as frames) follow those. */
#pragma once

#include "analysis/view/measure.h"
#include "analysis/view/view_settings.h"
#include "base/regex.h"
#include "symbols/resolution.h"

/* A row of a table, or a box of a graph. */
struct node {
    const char *name;
    uint32_t group; /* NO_ID for a file, a module or something made up */
    uint32_t file;  /* a string of the frames; 0 unless the granularity has files */
    uint32_t line;
    uint32_t frame; /* the first that it stands for; NO_ID if it is made up */
};

/* Below these, bit N says that the pattern of frame_filter N matches. */
enum step_flags {
    STEP_INLINED = 1 << FRAME_FILTER_COUNT,
    STEP_HIDDEN = STEP_INLINED << 1,
    STEP_MADE_UP_ROOT = STEP_INLINED << 2,
    STEP_MAY_SKIP_CALLEES = STEP_INLINED << 3, /* a restored caller that does not call the leaf */
};

struct step {
    uint32_t node;
    uint16_t flags;
    uint8_t rank; /* an enum piece_rank */
};

/* Consecutive steps. */
struct span {
    uint32_t first;
    uint32_t count;
};

struct view_sample {
    const uint32_t *locations;
    uint32_t depth;
    uint32_t labels;
    uint32_t source;     /* an index into measure.sources */
    uint32_t index;      /* among the samples of that input */
    uint32_t first_step; /* the steps of the first location that precede it are dropped */
    uint8_t fault;       /* an enum stack_fault */
    bool is_base : 1;
    bool is_repaired : 1;
};

struct view_arc {
    uint32_t caller; /* a location */
    uint32_t callee;
    int64_t calls;
    int64_t value;
    uint32_t source;
    bool reenters;
};

enum made_up_root { ROOT_TRUNCATED, ROOT_UNWIND_FAILED, ROOT_NO_STACK, MADE_UP_ROOT_COUNT };

struct label_spans {
    struct span leaf;
    struct span root;
};

struct view {
    const struct recording *recording;
    struct resolution *resolution;
    struct frames *frames;
    struct selection selection;
    struct view_settings settings;
    unsigned needs;
    struct naming naming;
    id_vector inputs;       /* those of the selection, and then its base */
    struct measure measure; /* its sources are in step with `inputs` */
    size_t first_base_source;

    VECTOR(struct node) nodes;
    VECTOR(struct step) steps;
    struct span *spans; /* by location */
    uint32_t longest_span;
    uint32_t first_root;             /* the step of the first made_up_root */
    struct label_spans *label_spans; /* by label set; NULL without tagroot and tagleaf */
    bool cuts_paths;                 /* something removes steps, or adds those of labels */
    struct regex *shown_labels, *hidden_labels;

    /* In step with one another. The base's values are negative. */
    VECTOR(struct view_sample) samples;
    value_vector values;
    value_vector counts;   /* the raw samples behind each value; 0 if unknown */
    value_vector divisors; /* under `mean` only */

    struct measure divisor; /* under `mean`: the first sample type */

    VECTOR(struct view_arc) arcs; /* of the inputs that have arcs in place of stacks */
    bool has_arcs;
    bool uses_arcs;    /* the samples are bare leaves, and graphs must be built from the arcs */
    bool counts_calls; /* the arcs' calls are real */

    int64_t total;          /* what percentages are of */
    int64_t side_totals[2]; /* of the inputs and of the base, taken along with `total` */
    bool has_base;
    double normalizing_factor; /* 1 unless `normalize` scaled the inputs */

    string_vector warnings;
    struct arena storage;
};

/* `needs` is a set of view_needs. The view must be deinitialised even if this fails. */
MUST_CHECK struct error *view_init(struct view *view, struct resolution *resolution,
                                   const struct selection *selection,
                                   const struct view_settings *settings, unsigned needs);
void view_deinit(struct view *view);

/* Overwrites `path` with the sample's steps, leaf first. It may be empty. */
void view_path(const struct view *view, const struct view_sample *sample, id_vector *path);

/* A sum of values over the sum of their divisors; the sum itself if that is 0. */
int64_t view_mean(const struct view *view, int64_t value, int64_t divisor);

/* Whether tagshow and taghide let the label be seen. */
bool view_shows_label(const struct view *view, const struct label *label);

/* The frames that a view with these settings would use. */
MUST_CHECK struct error *view_frames(struct resolution *resolution,
                                     const struct view_settings *settings, struct frames **frames);

/* Whether any filter takes samples or frames away. */
bool filters_are_active(const struct filters *filters);

static inline const struct node *view_node_of_step(const struct view *view, uint32_t step)
{
    return &view->nodes.items[view->steps.items[step].node];
}

/* The first member of a group. Where the granularity is functions, a function's node is its group.
 */
static inline const struct function *view_function_of_group(const struct view *view, uint32_t group)
{
    return frames_function(view->frames, view->naming.groups.items[group].function);
}

/* NULL for a made-up step. */
static inline const struct frame *view_frame_of_step(const struct view *view, uint32_t step)
{
    return step < view->frames->all.count ? &view->frames->all.items[step] : NULL;
}

/* The step of the function that really holds a location's code. */
static inline uint32_t view_outermost_step(const struct view *view, uint32_t location)
{
    return view->frames->first.items[location + 1] - 1;
}

static inline uint32_t view_outermost_node(const struct view *view, uint32_t location)
{
    return view->steps.items[view_outermost_step(view, location)].node;
}

/* Whether `inner`, which precedes `outer` in a path, was inlined into it. */
static inline bool view_steps_share_frame(const struct view *view, uint32_t inner, uint32_t outer)
{
    const struct frame *frames = view->frames->all.items;
    return inner < outer && outer < view->frames->all.count &&
           frames[inner].location == frames[outer].location;
}
