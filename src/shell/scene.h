/* What every report starts from: the view that its request asks for. */
#pragma once

#include "shell/command.h"

/* A view, and how to print its values. */
struct scene {
    struct view view;
    struct amounts amounts;
};

#define AUTO_SCENE CLEANUP(scene_deinit)

/* Of the profiles in use, under the request's options; `needs` is a set of view_needs. Prints the
 * view's warnings. The scene must start zeroed, and be deinitialised even if this fails. */
MUST_CHECK struct error *scene_init(struct scene *scene, struct request *request, unsigned needs);

/* The same for other settings, and without the base unless it is `compared`. */
MUST_CHECK struct error *scene_init_with(struct scene *scene, struct request *request,
                                         const struct view_settings *settings, unsigned needs,
                                         bool compared);
void scene_deinit(struct scene *scene);

/* Under the settings that exports share: full names, sums, and stacks even for arcs. */
MUST_CHECK struct error *scene_init_for_export(struct scene *scene, struct request *request);

/* request_begin_json, and what every report says about its view: as members, or else as text. */
json_t *scene_begin_report(const struct scene *scene, struct request *request,
                           enum cum_source cum_source);
