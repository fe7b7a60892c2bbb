#include "resolve/functions/occurrences.h"

#include "base/memory.h"

struct survey {
    const struct frames *frames;
    const bool *has_namesake;
    const enum name_form *shortened_to; /* by string: the form of another function that it is */
    uint32_t *location_stamps;
    uint32_t *candidate_stamps;
    occurrence_vector *occurrences;

    uint32_t input;
    bool has_parameters;
    bool is_surely_shortened; /* a name without parameters is no C function's */
    enum name_form shortest;
};

static bool has_parameters(const struct function *function)
{
    return function->names[NAME_SIGNATURE] != function->names[NAME_TEMPLATED];
}

/* NAME_FULL for a string that is no shortened name. */
static enum name_form *find_shortened_names(const struct functions *functions, bool *any)
{
    size_t count = blob_pool_count(&functions->strings);
    enum name_form *forms = NEW_ARRAY(enum name_form, count);
    for (size_t i = 0; i < count; i++)
        forms[i] = NAME_FULL;
    vector_foreach (candidate, &functions->candidates) {
        if (has_parameters(candidate)) {
            forms[candidate->names[NAME_BARE]] = NAME_BARE;
            forms[candidate->names[NAME_TEMPLATED]] = NAME_TEMPLATED;
        }
    }
    vector_foreach (candidate, &functions->candidates)
        *any |= !has_parameters(candidate) && forms[candidate->names[NAME_TEMPLATED]] != NAME_FULL;
    return forms;
}

static void visit_location(struct survey *survey, uint32_t location)
{
    const struct frames *frames = survey->frames;
    uint32_t stamp = survey->input + 1;
    if (survey->location_stamps[location] == stamp)
        return;
    survey->location_stamps[location] = stamp;
    for (uint32_t i = frames->first.items[location]; i < frames->first.items[location + 1]; i++) {
        uint32_t id = frames->all.items[i].function;
        const struct function *candidate = &frames->functions.candidates.items[id];
        survey->has_parameters |= has_parameters(candidate);
        uint32_t name = candidate->names[NAME_TEMPLATED];
        enum name_form form = has_parameters(candidate) ? NAME_FULL : survey->shortened_to[name];
        survey->shortest = MIN(survey->shortest, form);
        if (form != NAME_FULL && strpbrk(frames_string(frames, name), ":<"))
            survey->is_surely_shortened = true;
        if (survey->has_namesake[id] && survey->candidate_stamps[id] != stamp)
            vector_push(survey->occurrences, (struct occurrence){id, survey->input});
        survey->candidate_stamps[id] = stamp;
    }
}

static enum name_form visit_input(struct survey *survey, uint32_t index,
                                  const struct checked_stacks *traces)
{
    const struct recording *recording = survey->frames->locations->recording;
    const struct input *input = recording->inputs.items[index];
    survey->input = index;
    survey->has_parameters = survey->is_surely_shortened = false;
    survey->shortest = NAME_FULL;
    for (size_t i = 0; i < input->samples.count; i++) {
        struct id_list stack = recording_stack(recording, traces->by_sample[i].stack);
        for (size_t depth = 0; depth < stack.count; depth++)
            visit_location(survey, stack.items[depth]);
    }
    vector_foreach (arc, &input->arcs) {
        visit_location(survey, arc->caller);
        visit_location(survey, arc->callee);
    }
    return survey->has_parameters && !survey->is_surely_shortened ? NAME_FULL : survey->shortest;
}

void find_meetings(struct frames *frames, const struct checked_stacks *traces,
                   occurrence_vector *occurrences)
{
    const struct functions *functions = &frames->functions;
    size_t input_count = frames->locations->recording->inputs.count;
    size_t candidate_count = functions->candidates.count;
    AUTO_FREE bool *has_namesake = functions_find_namesakes(functions);
    bool is_in_doubt = memchr(has_namesake, true, candidate_count) != NULL;
    AUTO_FREE enum name_form *shortened_to = find_shortened_names(functions, &is_in_doubt);
    AUTO_FREE uint32_t *location_stamps = NEW_ARRAY(uint32_t, frames_location_count(frames));
    AUTO_FREE uint32_t *candidate_stamps = NEW_ARRAY(uint32_t, candidate_count);
    struct survey survey = {
        .frames = frames,
        .has_namesake = has_namesake,
        .shortened_to = shortened_to,
        .location_stamps = location_stamps,
        .candidate_stamps = candidate_stamps,
        .occurrences = occurrences,
    };

    frames->longest_forms = NEW_ARRAY(enum name_form, input_count);
    for (uint32_t i = 0; i < input_count; i++) {
        bool needs_visit = is_in_doubt && input_count > 1;
        frames->longest_forms[i] = needs_visit ? visit_input(&survey, i, &traces[i]) : NAME_FULL;
    }
    /* In a single input, everything meets. */
    for (uint32_t i = 0; input_count == 1 && i < candidate_count; i++) {
        if (has_namesake[i])
            vector_push(occurrences, (struct occurrence){.candidate = i});
    }
}
