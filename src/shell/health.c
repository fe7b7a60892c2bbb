#include "shell/health.h"

#include "analysis/coverage/coverage.h"
#include "base/memory.h"
#include "render/summary.h"
#include "shell/scene.h"

#define ALARMING_SHARE 0.02

/* What follows a percentage. */
static const char *const complaints[FINDING_KIND_COUNT] = {
    [FINDING_MISSING_TIME] = "of the CPU time is missing",
    [FINDING_LOST_SAMPLES] = "of the samples were lost",
    [FINDING_THROTTLED] = "of the time was throttled",
    [FINDING_TRUNCATED] = "of the stacks are truncated",
    [FINDING_BROKEN] = "of the stacks are broken",
    [FINDING_SKIPPED_CALLER] = "of the stacks skip a caller",
    [FINDING_WRONG_BINARY] = "is unnamed, as its binary does not fit",
    [FINDING_MISSING_BINARY] = "is unnamed, as its binary is missing",
    [FINDING_NO_SYMBOL] = "is in code without symbols",
    [FINDING_GENERATED] = "is in unnamed generated code",
    [FINDING_UNMAPPED] = "is in no mapping",
};

static void warn_of_coverage(const struct coverage *coverage)
{
    const struct finding *findings = coverage->findings;
    AUTO_BUFFER struct buffer text = {0};
    if (findings[FINDING_SUSPECT_RATE].is_found)
        buffer_add_text(&text, "the sampling rate is above the kernel's usual tick, so times may "
                               "be too small");
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (complaints[kind] && findings[kind].share > ALARMING_SHARE) {
            buffer_add_item(&text, "; ", share_text(findings[kind].share).text);
            buffer_format(&text, " %s", complaints[kind]);
        }
    }
    double affected = coverage->total ? (double)coverage->affected / (double)coverage->total : 0;
    if (text.size == 0 && affected > ALARMING_SHARE)
        buffer_format(&text, "%s has no name or a faulty stack", share_text(affected).text);
    if (coverage->total == 0)
        warning("the profile holds no %s", coverage->view->measure.is_exact ? "costs" : "samples");
    else if (text.size)
        warning("%s. See `coverage`.", buffer_text(&text));
}

static void warn_of_unused_binaries(struct session *session, struct places *places,
                                    const struct input *first)
{
    for (size_t i = 0; i < session->recording->binaries.count; i++) {
        const char *path = session->recording->binaries.items[i];
        const char *reason = module_files_why_unused(places->files, i);
        if (!reason)
            continue;
        const char *used = places_name_source(places, first->main_module).path;
        AUTO_BUFFER struct buffer text = {0};
        if (!string_starts_with(reason, path))
            buffer_format(&text, "%s is not used: ", path);
        buffer_format(&text, "%s%s%s", reason, used ? "; the program's names come from " : "",
                      used ? used : "");
        session_warn_once(session, buffer_text(&text));
    }
}

struct error *check_health(struct session *session, const id_vector *inputs)
{
    if (inputs->count == 0 || session->options.symbolize == SYMBOLIZE_NONE)
        return NULL;
    struct resolution *resolution = session_resolution(session, &session->options);
    struct view_settings current = options_for_view(&session->options);
    struct view_settings settings = coverage_view_settings(&current);
    struct selection selection = {.inputs = *inputs};
    CLEANUP(view_deinit) struct view view = {0};
    struct error *error = view_init(&view, resolution, &selection, &settings, 0);
    if (error && error->kind == ERROR_INTERRUPTED)
        return error;
    warn_of_unused_binaries(session, resolution->places,
                            session->recording->inputs.items[inputs->items[0]]);
    if (error) {
        error_destroy(error); /* the first report will run into it too */
        return NULL;
    }
    CLEANUP(coverage_deinit) struct coverage coverage;
    coverage_init(&coverage, &view, session->options.cputime);
    warn_of_coverage(&coverage);
    return NULL;
}

struct error *session_load_checked(struct session *session, const string_vector *arguments,
                                   id_vector *loaded)
{
    struct recording_mark mark = recording_mark(session->recording);
    TRY(session_load(session, arguments, loaded));
    struct error *error = check_health(session, loaded->count ? loaded : &session->in_use);
    if (error)
        session_roll_back(session, mark);
    return error;
}

void announce_profiles(const struct session *session)
{
    CLEANUP(selection_deinit) struct selection selection = session_selection(session);
    if (!session->is_interactive || selection.inputs.count == 0)
        return;
    CLEANUP(measure_deinit) struct measure measure = {0};
    struct error *error = measure_init(&measure, session->recording, id_list_of(&selection.inputs),
                                       session->options.sample_index);
    if (error) {
        error_report(error);
        return;
    }
    struct amounts amounts = amounts_of(&measure, measure.total, "", 1);
    AUTO_FREE char *total = describe_total(&measure, &amounts);
    const struct input *first = measure.sources.items[0].input;
    const char *against = selection.base.count ? ", against a base" : "";
    if (selection.inputs.count == 1)
        note("%s (%s): %s%s", first->name, first->format, total, against);
    else
        note("%zu profiles, merged: %s%s", selection.inputs.count, total, against);
}

struct error *announce_filters(struct session *session, const struct options *options)
{
    AUTO_SCENE struct scene scene = {0};
    TRY(scene_init(&scene, &(struct request){.session = session, .options = *options}, 0));
    AUTO_FREE char *effect = describe_filters(&scene.view, &scene.amounts);
    note("%s", effect);
    return NULL;
}
