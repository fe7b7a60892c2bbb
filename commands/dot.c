/* The call graph, as DOT and as the pictures that Graphviz makes of it. */
#include "render/dot.h"

#include <unistd.h>

#include "analysis/graph/call_tree.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "shell/scene.h"

enum { USUAL_BOXES = 80 };

static struct error *make_tree_graph(struct graph *graph, const struct view *view,
                                     const struct trim_settings *trim, struct trimming *trimming)
{
    struct tree_settings settings = {.least_fraction = trim->node_fraction,
                                     .most_branches = trim->node_count};
    CLEANUP(call_tree_deinit) struct call_tree tree = {0};
    TRY(call_tree_init(&tree, view, &settings));
    graph_init_from_tree(graph, view, &tree);
    graph_rank(graph, trim->order, false, &trimming->kept);
    trimming->is_cut = tree.is_cut;
    trimming->node_cutoff = trimming->edge_cutoff = tree.cutoff;
    /* Against a base, a branch may cancel out while those below it do not. */
    for (uint32_t vertex = 0; vertex < graph->vertices.count; vertex++) {
        if (!graph_has_vertex(graph, vertex))
            vector_push(&trimming->kept, vertex);
    }
    return NULL;
}

static struct error *make_dot(struct request *request, struct buffer *out)
{
    const struct options *options = &request->options;
    struct trim_settings trim = options_for_trimming(options, USUAL_BOXES);
    trim.is_for_drawing = true;
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(graph_deinit) struct graph graph = {0};
    CLEANUP(trimming_deinit) struct trimming trimming = {0};
    CLEANUP(cycles_deinit) struct cycles cycles = {0};
    TRY(scene_init(&scene, request, VIEW_ROOTS | (options->call_tree ? VIEW_STACKS : 0)));
    if (options->call_tree) {
        TRY(make_tree_graph(&graph, &scene.view, &trim, &trimming));
    } else {
        TRY(graph_init(&graph, &scene.view));
        TRY(graph_trim(&graph, &trim, &trimming));
        if (options->granularity == GRANULARITY_FUNCTIONS)
            TRY(cycles_init(&cycles, &graph));
    }
    write_dot(out, &(struct drawing){&graph, &trimming, &cycles, &scene.amounts});
    return NULL;
}

static struct error *run_dot(struct request *request)
{
    return make_dot(request, &request->output.text);
}

static struct error *draw(struct request *request, const char *picture_format, struct buffer *out)
{
    AUTO_BUFFER struct buffer source = {0};
    TRY(make_dot(request, &source));
    const char *const arguments[] = {"dot", "-T", picture_format, NULL};
    return subprocess_run(&(struct subprocess){arguments, "graphviz", buffer_slice(&source), out});
}

static struct error *run_picture(struct request *request)
{
    return draw(request, request->command->name, &request->output.text);
}

static struct error *run_web(struct request *request)
{
    AUTO_BUFFER struct buffer picture = {0};
    TRY(draw(request, "svg", &picture));
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *path =
        path_join(temporary && temporary[0] ? temporary : P_tmpdir, "pexplore-XXXXXX.svg");
    CLEANUP(descriptor_close) int descriptor = mkstemps(path, (int)strlen(".svg"));
    if (descriptor < 0)
        return error_from_errno(ERROR_FAILED, "cannot create %s", path);
    TRY(error_context(descriptor_write(descriptor, buffer_slice(&picture)), "%s", path));
    note("Wrote %s", path);

    const char *browser = getenv("BROWSER");
    bool has_browser = browser && browser[0];
    const char *const arguments[] = {has_browser ? browser : "xdg-open", path, NULL};
    return subprocess_run(&(struct subprocess){arguments, has_browser ? NULL : "xdg-utils"});
}

#define GRAPH_USAGE "[N] [FOCUS] [-IGNORE]"

const struct command dot_command = {
    .name = "dot",
    .aliases = {"callgraph"},
    .usage = GRAPH_USAGE,
    .summary = "the call graph, in Graphviz's language",
    .details = "Keeps the 80 boxes that tell most, and drops what is below nodefraction and "
               "edgefraction. Recursion is blue, and a cycle that no stack shows is dashed.",
    .examples = {"dot > graph.dot", "dot 30 parse | dot -Tpng -o parse.png"},
    .group = COMMANDS_PICTURES,
    .arguments = TAKES_FILTERS,
    .run = run_dot,
};

#define PICTURE_COMMAND(format, format_name)                                                       \
    const struct command format##_command = {                                                      \
        .name = #format,                                                                           \
        .usage = GRAPH_USAGE " [> FILE]",                                                          \
        .summary = "the call graph as " format_name,                                               \
        .details = "Runs Graphviz on what `dot` prints. On a terminal, without a file name, it "   \
                   "writes profile001." #format ".",                                               \
        .examples = {#format " > graph." #format},                                                 \
        .group = COMMANDS_PICTURES,                                                                \
        .arguments = TAKES_FILTERS,                                                                \
        .file_suffix = "." #format,                                                                \
        .run = run_picture,                                                                        \
    }

PICTURE_COMMAND(svg, "SVG");
PICTURE_COMMAND(png, "PNG");
PICTURE_COMMAND(pdf, "PDF");

const struct command web_command = {
    .name = "web",
    .usage = GRAPH_USAGE,
    .summary = "the call graph in a browser",
    .details = "Writes an SVG to the temporary folder, and opens it with $BROWSER or xdg-open.",
    .examples = {"web", "web parse"},
    .group = COMMANDS_PICTURES,
    .arguments = TAKES_FILTERS,
    .run = run_web,
};
