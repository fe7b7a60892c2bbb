#include "analysis/view/labels.h"
#include "analysis/view/view_parts.h"
#include "base/memory.h"

const struct filters no_filters = {
    .frames = {"", "", "", "", "", ""},
    .tag_focus = "",
    .tag_ignore = "",
    .tag_show = "",
    .tag_hide = "",
    .tag_root = "",
    .tag_leaf = "",
};

void selection_deinit(struct selection *selection)
{
    vector_deinit(&selection->inputs);
    vector_deinit(&selection->base);
}

static bool filters_frames(const struct filters *filters)
{
    for (enum frame_filter filter = 0; filter < FRAME_FILTER_COUNT; filter++) {
        if (filters->frames[filter][0])
            return true;
    }
    return false;
}

bool filters_are_active(const struct filters *filters)
{
    return filters_frames(filters) || filters->tag_focus[0] || filters->tag_ignore[0];
}

struct error *view_frames(struct resolution *resolution, const struct view_settings *settings,
                          struct frames **frames)
{
    bool symbols_suffice = settings->granularity == GRANULARITY_MODULES ||
                           (settings->granularity == GRANULARITY_FUNCTIONS && settings->no_inlines);
    /* Filters see inlined frames and source files, even where the report shows neither. */
    bool is_shallow = symbols_suffice && !filters_frames(&settings->filters);
    return resolution_frames(resolution, is_shallow ? FRAMES_OF_SYMBOLS : FRAMES_WITH_INLINES,
                             frames);
}

/* Where one input's names lack parameters, the others' have to do without them too. */
static void level_names(struct view *view)
{
    enum name_form shortest = NAME_FULL;
    bool has_full_names = false;
    vector_foreach (input, &view->inputs) {
        enum name_form longest = view->frames->longest_forms[*input];
        shortest = MIN(shortest, longest);
        has_full_names |= longest == NAME_FULL;
    }
    struct naming_settings *naming = &view->settings.naming;
    if (!has_full_names || shortest == NAME_FULL || (!naming->overloads && !naming->templates))
        return;
    naming->overloads = false;
    naming->templates &= shortest == NAME_TEMPLATED;
    vector_push(&view->warnings, string_copy("one profile's names have no parameters, so functions "
                                             "are matched by their bare names"));
}

static struct error *choose_inputs(struct view *view, const struct selection *selection)
{
    id_vector_append(&view->selection.inputs, id_list_of(&selection->inputs));
    id_vector_append(&view->selection.base, id_list_of(&selection->base));
    id_vector_append(&view->inputs, id_list_of(&selection->inputs));
    view->first_base_source = view->inputs.count;
    id_vector_append(&view->inputs, id_list_of(&selection->base));

    struct id_list inputs = id_list_of(&view->inputs);
    TRY(measure_init(&view->measure, view->recording, inputs, view->settings.sample_index));
    if (view->settings.mean)
        TRY(measure_init(&view->divisor, view->recording, inputs, "0"));
    vector_foreach (source, &view->measure.sources) {
        const struct input *input = source->input;
        if (watch_has_changed(input->contents.watch))
            return error_create(
                ERROR_INPUT,
                "%s: it has changed, and its stacks are gone; load it again and `use` the new one",
                input->name);
    }
    return NULL;
}

/* Arcs serve as they are only for unfiltered sums by function. All else needs estimated stacks. */
static void choose_use_of_arcs(struct view *view)
{
    view->uses_arcs = view->counts_calls = view->selection.base.count == 0;
    vector_foreach (source, &view->measure.sources) {
        const struct input *input = source->input;
        bool has_arcs = input->facts.stacks == STACKS_ARCS;
        view->has_arcs |= has_arcs;
        view->uses_arcs &= has_arcs && input->arcs_have_values ==
                                           view->measure.sources.items[0].input->arcs_have_values;
        view->counts_calls &= input->counts_calls;
        /* The compiler counts no calls to what it inlines. */
        view->settings.no_inlines |= has_arcs && !input->arcs_have_values;
    }
    view->uses_arcs &= !(view->needs & VIEW_STACKS) && !view->settings.mean &&
                       view->settings.granularity == GRANULARITY_FUNCTIONS &&
                       !filters_are_active(&view->settings.filters);
}

static struct error *choose_frames(struct view *view)
{
    if (view->needs & VIEW_LINES)
        TRY(resolution_frames(view->resolution, FRAMES_WITH_INLINES, &view->frames));
    else
        TRY(view_frames(view->resolution, &view->settings, &view->frames));
    level_names(view);
    return NULL;
}

static struct error *compile_if_set(const char *expression, struct regex **regex)
{
    return expression[0] ? regex_compile(expression, regex) : NULL;
}

/* view_shows_label cannot fail, so a pattern that is too costly must do so now. */
static struct error *try_label_patterns(const struct view *view)
{
    const struct recording *recording = view->recording;
    if (!view->shown_labels && !view->hidden_labels)
        return NULL;
    for (uint32_t set = 0; set < blob_pool_count(&recording->label_sets); set++) {
        struct labels labels = recording_labels(recording, set);
        for (size_t i = 0; i < labels.count; i++)
            view_shows_label(view, &labels.items[i]);
    }
    TRY(regex_check(view->shown_labels));
    return regex_check(view->hidden_labels);
}

struct error *view_init(struct view *view, struct resolution *resolution,
                        const struct selection *selection, const struct view_settings *settings,
                        unsigned needs)
{
    *view = (struct view){
        .recording = resolution->recording,
        .resolution = resolution,
        .settings = *settings,
        .needs = needs,
        .selection.base_sets_total = selection->base_sets_total || selection->base.count == 0,
    };
    TRY(choose_inputs(view, selection));
    choose_use_of_arcs(view);
    TRY(choose_frames(view));
    TRY(compile_if_set(settings->filters.tag_show, &view->shown_labels));
    TRY(compile_if_set(settings->filters.tag_hide, &view->hidden_labels));
    TRY(try_label_patterns(view));
    naming_init(&view->naming, view->frames, view->settings.naming);
    TRY(view_gather_samples(view));
    TRY(view_build_steps(view));
    if (view->has_arcs && !view->uses_arcs)
        TRY(view_estimate_stacks(view));
    TRY(view_drop_own_frames(view));
    TRY(view_apply_filters(view));
    if (settings->relative_percentages)
        view_take_total(view);
    return NULL;
}

void view_deinit(struct view *view)
{
    selection_deinit(&view->selection);
    vector_deinit(&view->inputs);
    naming_deinit(&view->naming);
    measure_deinit(&view->measure);
    measure_deinit(&view->divisor);
    vector_deinit(&view->nodes);
    vector_deinit(&view->steps);
    free(view->spans);
    free(view->label_spans);
    regex_destroy(view->shown_labels);
    regex_destroy(view->hidden_labels);
    vector_deinit(&view->samples);
    vector_deinit(&view->values);
    vector_deinit(&view->counts);
    vector_deinit(&view->divisors);
    vector_deinit(&view->arcs);
    string_vector_deinit(&view->warnings);
    arena_deinit(&view->storage);
    *view = (struct view){0};
}

bool view_shows_label(const struct view *view, const struct label *label)
{
    const char *key = recording_string(view->recording, label->key);
    return !label_marks_base(view->recording, label) &&
           (!view->shown_labels || regex_matches(view->shown_labels, key)) &&
           !(view->hidden_labels && regex_matches(view->hidden_labels, key));
}
