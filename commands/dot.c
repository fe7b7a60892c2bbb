/* The call graph, as DOT and as the pictures that Graphviz makes of it. */
#include <stdio.h>
#include <unistd.h>

#include "base/output_file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "report/call_graph.h"
#include "shell/request.h"

enum { USUAL_BOXES = 80 };

static struct error *create_report(struct request *request, struct report **report)
{
    return call_graph_report_create(report, request_query(request),
                                    options_for_trimming(&request->options, USUAL_BOXES),
                                    request->options.call_tree);
}

static struct error *run(struct request *request)
{
    return create_report(request, &request->report);
}

static struct error *open_in_browser(struct slice svg)
{
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *path =
        path_join(temporary && temporary[0] ? temporary : P_tmpdir, "pexplore-XXXXXX.svg");
    CLEANUP(descriptor_close) int descriptor = mkstemps(path, (int)strlen(".svg"));
    if (descriptor < 0)
        return error_from_errno(ERROR_FAILED, "cannot create %s", path);
    TRY(error_context(descriptor_write(descriptor, svg), "%s", path));
    note("Wrote %s", path);

    const char *browser = getenv("BROWSER");
    bool has_browser = browser && browser[0];
    const char *const arguments[] = {has_browser ? browser : "xdg-open", path, NULL};
    return subprocess_run(&(struct subprocess){arguments, has_browser ? NULL : "xdg-utils"});
}

/* Renders the report itself, and leaves request->report unset, because the SVG goes to a
 * temporary file and not to the command's output. */
static struct error *run_web(struct request *request)
{
    AUTO_REPORT struct report *report = NULL;
    struct error *error = create_report(request, &report);
    print_notes(request->session, report);
    TRY(error);
    CLEANUP(output_deinit) struct output picture = {.descriptor = -1};
    svg_renderer.write(&picture, report);
    TRY(output_finish(&picture));
    return open_in_browser(buffer_slice(&picture.text));
}

#define GRAPH_USAGE "[N] [FOCUS] [-IGNORE]"

const struct command dot_command = {
    .name = "dot",
    .aliases = {"callgraph"},
    .usage = GRAPH_USAGE,
    .summary = "the call graph, in Graphviz's language",
    .details = "Keeps the 80 most informative boxes, and drops what is below nodefraction and "
               "edgefraction. Recursion is blue, and a cycle that no stack shows is dashed.",
    .examples = {"dot > graph.dot", "dot 30 parse | dot -Tpng -o parse.png"},
    .group = COMMANDS_PICTURES,
    .arguments = TAKES_FILTERS,
    .extensions = {".dot", ".gv"},
    .renderer = &dot_renderer,
    .run = run,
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
        .extensions = {"." #format},                                                               \
        .file_suffix = "." #format,                                                                \
        .renderer = &format##_renderer,                                                            \
        .run = run,                                                                                \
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
