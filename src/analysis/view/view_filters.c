/* The user's filters: which steps they match, and which samples pass. */
#include "analysis/view/labels.h"
#include "analysis/view/pattern.h"
#include "analysis/view/view_parts.h"
#include "base/interrupt.h"
#include "base/memory.h"

enum { FOCUSED = 1 << FILTER_FOCUS, IGNORED = 1 << FILTER_IGNORE };

/* Each path is tried once, however many frames have it. */
enum verdict { UNTRIED, MISSES, MATCHES };

static bool matches_once(struct pattern *pattern, uint8_t *verdict, const char *text)
{
    if (*verdict == UNTRIED)
        *verdict = pattern_matches_text(pattern, text) ? MATCHES : MISSES;
    return *verdict == MATCHES;
}

static void mark_frame_steps(struct view *view, struct pattern *pattern, enum frame_filter filter)
{
    const struct frames *frames = view->frames;
    const struct recording *recording = view->recording;
    AUTO_FREE uint8_t *files = NEW_ARRAY(uint8_t, blob_pool_count(&frames->functions.strings));
    AUTO_FREE uint8_t *paths = NEW_ARRAY(uint8_t, blob_pool_count(&recording->strings));
    for (size_t i = 0; i < frames->all.count; i++) {
        const struct frame *frame = &frames->all.items[i];
        bool matches = pattern->selects[frame->function];
        if (!matches && filter != FILTER_PRUNE_FROM) {
            uint32_t file = frames_function(frames, frame->function)->file;
            uint32_t module = recording_location(recording, frame->location)->module;
            uint32_t path = recording_module(recording, module)->path;
            matches = matches_once(pattern, &files[file], frames_string(frames, file)) ||
                      matches_once(pattern, &paths[path], recording_string(recording, path));
        }
        if (matches)
            view->steps.items[i].flags |= (uint16_t)(1U << filter);
    }
}

static struct error *mark_steps(struct view *view, enum frame_filter filter)
{
    CLEANUP(pattern_deinit) struct pattern pattern = {0};
    TRY(pattern_init(&pattern, view->settings.filters.frames[filter], view->frames));
    mark_frame_steps(view, &pattern, filter);
    for (uint32_t i = view->first_root; i < view->steps.count; i++) {
        const char *name = view_node_of_step(view, i)->name;
        bool is_root = view->steps.items[i].flags & STEP_MADE_UP_ROOT;
        if (is_root ? pattern_names_root(&pattern, name)
                    : strings_equal(name, pattern.text) || pattern_matches_text(&pattern, name)) {
            view->steps.items[i].flags |= (uint16_t)(1U << filter);
            pattern.has_matched = true;
        }
    }
    if (!pattern.has_matched)
        vector_push(&view->warnings, pattern_describe_miss(&pattern));
    return regex_check(pattern.regex);
}

static struct error *mark_all_steps(struct view *view)
{
    const char *const *patterns = view->settings.filters.frames;
    for (enum frame_filter filter = 0; filter < FRAME_FILTER_COUNT; filter++) {
        if (!patterns[filter][0])
            continue;
        TRY(mark_steps(view, filter));
        view->cuts_paths |= filter >= FILTER_HIDE;
    }
    if (!patterns[FILTER_HIDE][0] && !patterns[FILTER_SHOW][0])
        return NULL;
    vector_foreach (step, &view->steps) {
        bool is_shown =
            !patterns[FILTER_SHOW][0] || (step->flags & (1U << FILTER_SHOW | STEP_MADE_UP_ROOT));
        if (!is_shown || (step->flags & 1U << FILTER_HIDE))
            step->flags |= STEP_HIDDEN;
    }
    return NULL;
}

/* Clears `passes`, by label set, where the filter's answer is not `wanted`. */
static struct error *filter_label_sets(struct view *view, const char *text, bool wanted,
                                       bool *passes)
{
    if (!text[0])
        return NULL;
    CLEANUP(label_filter_deinit) struct label_filter filter = {0};
    TRY(label_filter_init(&filter, text, view->recording));
    bool any = false;
    for (uint32_t set = 0; set < blob_pool_count(&view->recording->label_sets); set++) {
        bool matches = label_filter_matches(&filter, recording_labels(view->recording, set));
        any |= matches;
        passes[set] &= matches == wanted;
    }
    if (!any)
        vector_push(&view->warnings,
                    string_format("no label matches '%s'; `tags` lists them", text));
    return label_filter_check(&filter);
}

struct sieve {
    const struct view *view;
    uint8_t *location_flags;
    id_vector path;
};

static uint8_t *flags_by_location(const struct view *view)
{
    uint8_t *flags = NEW_ARRAY(uint8_t, frames_location_count(view->frames));
    for (size_t i = 0; i < view->frames->all.count; i++)
        flags[view->frames->all.items[i].location] |=
            view->steps.items[i].flags & (FOCUSED | IGNORED);
    return flags;
}

static unsigned flags_of_sample(struct sieve *sieve, const struct view_sample *sample)
{
    const struct view *view = sieve->view;
    unsigned flags = 0;
    if (sample->first_step || view->label_spans) {
        view_unfiltered_path(view, sample, &sieve->path);
        vector_foreach (step, &sieve->path)
            flags |= view->steps.items[*step].flags;
        return flags;
    }
    for (size_t i = 0; i < sample->depth; i++)
        flags |= sieve->location_flags[sample->locations[i]];
    uint32_t root = view_made_up_root(view, sample);
    return root == NO_ID ? flags : flags | view->steps.items[root].flags;
}

static bool passes_frame_filters(struct sieve *sieve, const struct view_sample *sample)
{
    const char *const *patterns = sieve->view->settings.filters.frames;
    if (patterns[FILTER_FOCUS][0] || patterns[FILTER_IGNORE][0]) {
        unsigned flags = flags_of_sample(sieve, sample);
        if ((flags & IGNORED) || (patterns[FILTER_FOCUS][0] && !(flags & FOCUSED)))
            return false;
    }
    if (!patterns[FILTER_HIDE][0] && !patterns[FILTER_SHOW][0] && !patterns[FILTER_SHOW_FROM][0])
        return true;
    view_path(sieve->view, sample, &sieve->path);
    return sieve->path.count > 0;
}

static void remove_samples(struct view *view, const bool *label_set_passes)
{
    struct sieve sieve = {.view = view, .location_flags = flags_by_location(view)};
    size_t kept = 0;
    for (size_t i = 0; i < view->samples.count; i++) {
        const struct view_sample *sample = &view->samples.items[i];
        if (!label_set_passes[sample->labels] || !passes_frame_filters(&sieve, sample))
            continue;
        view->samples.items[kept] = *sample;
        view->values.items[kept] = view->values.items[i];
        view->counts.items[kept] = view->counts.items[i];
        if (view->settings.mean)
            view->divisors.items[kept] = view->divisors.items[i];
        kept++;
    }
    view->samples.count = view->values.count = view->counts.count = kept;
    view->divisors.count = MIN(view->divisors.count, kept);
    free(sieve.location_flags);
    vector_deinit(&sieve.path);
}

static struct error *filter_samples(struct view *view)
{
    const struct filters *filters = &view->settings.filters;
    size_t set_count = blob_pool_count(&view->recording->label_sets);
    AUTO_FREE bool *label_set_passes = NEW_ARRAY(bool, set_count);
    memset(label_set_passes, true, set_count);
    TRY(filter_label_sets(view, filters->tag_focus, true, label_set_passes));
    TRY(filter_label_sets(view, filters->tag_ignore, false, label_set_passes));
    remove_samples(view, label_set_passes);
    return interrupt_check();
}

struct error *view_apply_filters(struct view *view)
{
    TRY(mark_all_steps(view));
    if (filters_are_active(&view->settings.filters))
        TRY(filter_samples(view));
    /* Where nothing is cut, inlined frames can now be left out once and for all. */
    if (view->settings.no_inlines && !view->cuts_paths) {
        for (uint32_t i = 0; i < frames_location_count(view->frames); i++)
            view->spans[i] = (struct span){view_outermost_step(view, i), 1};
    }
    return NULL;
}
