#include "render/assembly_listing.h"
#include "shell/annotated.h"

static struct error *run(struct request *request)
{
    CLEANUP(annotated_deinit) struct annotated annotated = {0};
    CLEANUP(assembly_deinit) struct assembly assembly = {0};
    TRY(annotated_init(&annotated, request));
    TRY(assembly_init(&assembly, &annotated.graph, &annotated.vertices,
                      request->options.intel_syntax));
    if (assembly.pieces.count == 0)
        return error_create(ERROR_FAILED,
                            "no code for '%s': the profile has no addresses, or the "
                            "binary is missing; see `binaries`",
                            request->pattern);
    CLEANUP(grouping_deinit) struct grouping by_vertex;
    grouping_init_by(&by_vertex, annotated.graph.vertices.count, &assembly.pieces, vertex);

    const struct scene *scene = &annotated.scene;
    struct assembly_listing listing = {
        .graph = &annotated.graph,
        .amounts = &scene->amounts,
        .assembly = &assembly,
        .shelf = &annotated.shelf,
        .folds = request->options.trim,
    };
    json_t *report = scene_begin_report(scene, request, annotated.graph.cum_source);
    json_t *functions = report ? put_array(report, "functions") : NULL;
    vector_foreach (vertex, &annotated.vertices) {
        listing.vertex = *vertex;
        listing.pieces = grouping_items(&by_vertex, *vertex);
        if (report)
            put_assembly_listing(append_object(functions), &listing);
        else
            write_assembly_listing(&request->output, &listing);
    }
    return annotated_check_output(&annotated, &request->output);
}

const struct command disasm_command = {
    .name = "disasm",
    .usage = "PATTERN",
    .summary = "machine code with its costs",
    .details = "Shows the source line of each run of instructions, and marks inlined code. An "
               "instruction's flat includes inlined code; a call's cum is what it costs in all. A "
               "sample often falls just after the instruction that took the time.",
    .examples = {"disasm evaluate", "disasm evaluate intel_syntax=on"},
    .arguments = TAKES_PATTERN,
    .run = run,
};
