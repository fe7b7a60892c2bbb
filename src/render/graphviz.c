/* The pictures that Graphviz makes of a call graph. */
#include "base/subprocess.h"
#include "render/renderer.h"

static void run_graphviz(struct output *output, const struct report *report, const char *format)
{
    CLEANUP(output_deinit) struct output source = {.descriptor = -1};
    dot_renderer.write(&source, report);
    const char *const arguments[] = {"dot", "-T", format, NULL};
    output->error = subprocess_run(
        &(struct subprocess){arguments, "graphviz", buffer_slice(&source.text), &output->text});
}

static void write_svg(struct output *output, const struct report *report)
{
    run_graphviz(output, report, "svg");
}

static void write_png(struct output *output, const struct report *report)
{
    run_graphviz(output, report, "png");
}

static void write_pdf(struct output *output, const struct report *report)
{
    run_graphviz(output, report, "pdf");
}

const struct renderer svg_renderer = {write_svg};
const struct renderer png_renderer = {write_png};
const struct renderer pdf_renderer = {write_pdf};
