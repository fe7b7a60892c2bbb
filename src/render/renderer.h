/* A renderer draws one kind of report. It chooses the layout; the figures come from the report. */
#pragma once

#include "render/json.h"
#include "report/report.h"

/* A failure to draw, or to write, is left in the output's `error`. */
struct renderer {
    /* Text for people, or the picture or export that the renderer is for. */
    void (*write)(struct output *output, const struct report *report);
    /* The members of the report's JSON object. NULL for pictures and exports. */
    void (*put_json)(struct json *json, const struct report *report);
};

/* Writes the report as one JSON object on one line. */
void render_json(struct output *output, const struct renderer *renderer,
                 const struct report *report, const char *command);

/* NAME_renderer takes a `struct NAME_report`. */
extern const struct renderer assembly_listing_renderer;
extern const struct renderer binaries_renderer;
extern const struct renderer call_tree_renderer;
extern const struct renderer callers_renderer;
extern const struct renderer coverage_renderer;
extern const struct renderer cycles_renderer;
extern const struct renderer diff_renderer;
extern const struct renderer info_renderer;
extern const struct renderer profiles_renderer;
extern const struct renderer settings_renderer;
extern const struct renderer source_listing_renderer;
extern const struct renderer tags_renderer;
extern const struct renderer threads_renderer;
extern const struct renderer timeline_renderer;
extern const struct renderer top_renderer;
extern const struct renderer top_types_renderer;

/* These take a call_graph_report. All but the first run Graphviz. */
extern const struct renderer dot_renderer, svg_renderer, png_renderer, pdf_renderer;

/* These take a call_tree_report. */
extern const struct renderer flame_renderer, flame_svg_renderer;

/* These take a stacks_report. */
extern const struct renderer traces_renderer, folded_renderer;

/* These take a snapshot_report. */
extern const struct renderer raw_renderer, proto_renderer;

/* This takes a sequences_report. */
extern const struct renderer speedscope_renderer;

/* This takes a call_sites_report. */
extern const struct renderer callgrind_renderer;
