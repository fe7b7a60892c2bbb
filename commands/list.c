#include "render/source_listing.h"
#include "shell/annotated.h"

static struct error *run(struct request *request)
{
    CLEANUP(annotated_deinit) struct annotated annotated = {0};
    AUTO_VECTOR line_cost_vector lines = {0};
    TRY(annotated_init(&annotated, request));
    TRY(find_line_costs(&annotated.graph, &annotated.vertices, &lines));
    CLEANUP(grouping_deinit) struct grouping by_vertex;
    grouping_init_by(&by_vertex, annotated.graph.vertices.count, &lines, vertex);

    const struct scene *scene = &annotated.scene;
    struct source_listing listing = {
        .graph = &annotated.graph,
        .amounts = &scene->amounts,
        .shelf = &annotated.shelf,
        .folds = request->options.trim,
    };
    json_t *report = scene_begin_report(scene, request, annotated.graph.cum_source);
    json_t *functions = report ? put_array(report, "functions") : NULL;
    vector_foreach (vertex, &annotated.vertices) {
        struct id_list own = grouping_items(&by_vertex, *vertex);
        listing.vertex = *vertex;
        listing.lines = own.count ? &lines.items[own.items[0]] : NULL;
        listing.line_count = own.count;
        if (report)
            put_source_listing(append_object(functions), &listing);
        else
            write_source_listing(&request->output, &listing);
    }
    return annotated_check_output(&annotated, &request->output);
}

const struct command list_command = {
    .name = "list",
    .usage = "PATTERN",
    .summary = "source, line by line",
    .details =
        "Inlined functions have listings of their own, and count in the cum of the line that "
        "calls them. Long stretches without cost are folded unless trim=off. If the source "
        "has moved, set source_path.",
    .examples = {"list evaluate", "list ^main$ source_path=../src"},
    .arguments = TAKES_PATTERN,
    .run = run,
};
