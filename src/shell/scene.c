#include "shell/scene.h"

#include "formats/load.h"
#include "symbols/source_frames.h"

static void warn_of_debug_problems(struct session *session)
{
    const struct binary *last = NULL;
    vector_foreach (place, &session->resolution->places->by_location) {
        const char *problem =
            place->binary && place->binary != last ? binary_debug_problem(place->binary) : NULL;
        last = place->binary;
        if (problem)
            session_warn_once(session, problem);
    }
}

/* A summary serves only what is said of whole functions, straight from its arcs. */
static bool lacks_detail(const struct view *view)
{
    bool has_summary = false;
    vector_foreach (source, &view->measure.sources)
        has_summary |= source->input->is_summary;
    return has_summary && (!view->uses_arcs || (view->needs & VIEW_LINES));
}

struct error *scene_init_with(struct scene *scene, struct request *request,
                              const struct view_settings *settings, unsigned needs, bool compared)
{
    struct session *session = request->session;
    const struct options *options = &request->options;
    CLEANUP(selection_deinit) struct selection selection = session_selection(session);
    if (!compared)
        selection.base.count = 0;
    struct view *view = &scene->view;
    TRY(view_init(view, session_resolution(session, options), &selection, settings, needs));
    if (lacks_detail(view)) {
        view_deinit(view);
        session_drop_resolution(session);
        TRY(load_in_detail(session->recording));
        TRY(view_init(view, session_resolution(session, options), &selection, settings, needs));
    }
    vector_foreach (text, &view->warnings)
        warning("%s", *text);
    warn_of_debug_problems(session);
    scene->amounts = amounts_of(&view->measure, view->total, options->unit, options->divide_by);
    return NULL;
}

struct error *scene_init(struct scene *scene, struct request *request, unsigned needs)
{
    struct view_settings settings = options_for_view(&request->options);
    return scene_init_with(scene, request, &settings, needs, true);
}

void scene_deinit(struct scene *scene)
{
    view_deinit(&scene->view);
}

struct error *scene_init_for_export(struct scene *scene, struct request *request)
{
    struct view_settings settings = options_for_export(&request->options);
    TRY(scene_init_with(scene, request, &settings, VIEW_STACKS, true));
    if (scene->view.has_arcs)
        warning("the profile has no stacks: those in this export are estimated from its calls");
    return NULL;
}

json_t *scene_begin_report(const struct scene *scene, struct request *request,
                           enum cum_source cum_source)
{
    if (request_begin_json(request))
        put_summary(request->report, &scene->view, &scene->amounts);
    else
        output_summary(&request->output, &scene->view, &scene->amounts, cum_source);
    return request->report;
}
