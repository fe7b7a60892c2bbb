#include "shell/annotated.h"

#include "analysis/graph/matching.h"
#include "base/path.h"

struct error *annotated_init(struct annotated *annotated, struct request *request)
{
    struct options *options = &request->options;
    if (options->mean)
        return error_create(ERROR_FAILED, "means do not add up over lines; set mean=off");
    struct view_settings settings = options_for_view(options);
    settings.granularity = GRANULARITY_FUNCTIONS;
    TRY(scene_init_with(&annotated->scene, request, &settings, VIEW_LINES, true));
    TRY(graph_init(&annotated->graph, &annotated->scene.view));

    AUTO_VECTOR id_vector matching = {0};
    TRY(find_matching_vertices(&annotated->graph, request->pattern, (enum sort_order)options->sort,
                               &matching));
    size_t most = options_for_trimming(options, SIZE_MAX).node_count;
    vector_foreach (vertex, &matching) {
        if (graph_node(&annotated->graph, *vertex)->group != NO_ID &&
            annotated->vertices.count < most)
            vector_push(&annotated->vertices, *vertex);
    }
    if (annotated->vertices.count == 0)
        return error_create(ERROR_FAILED, "'%s' is a label, and has no code", request->pattern);
    annotated->shelf.search =
        (struct source_search){options->source_path, options->trim_path, options->sysroot};
    source_shelf_prepare(&annotated->shelf, &annotated->scene.view);
    return NULL;
}

struct error *annotated_check_output(const struct annotated *annotated, const struct output *output)
{
    struct stat target;
    if (!output->path || stat(output->path, &target) != 0)
        return NULL;
    vector_foreach (file, &annotated->shelf.files) {
        if (*file && path_names_file((*file)->path, &target))
            return error_create(ERROR_FAILED, "%s is one of the inputs, and will not be written to",
                                output->path);
    }
    return NULL;
}

void annotated_deinit(struct annotated *annotated)
{
    source_shelf_deinit(&annotated->shelf);
    vector_deinit(&annotated->vertices);
    graph_deinit(&annotated->graph);
    scene_deinit(&annotated->scene);
}
