#include "render/timeline.h"
#include "report/timeline.h"
#include "shell/request.h"

enum { JSON_SLOTS = 100, USUAL_THREADS = 12, USUAL_FUNCTIONS = 8 };

#define USUAL_LEAST_SHARE 0.01

static struct error *run(struct request *request)
{
    bool is_json = request_wants_json(request);
    bool is_automatic = request->options.nodecount < 0 && request->options.trim;
    size_t limit = request_row_limit(request);
    struct timeline_settings settings = {
        .slot_count = is_json ? JSON_SLOTS : timeline_slots_for_width(request->output.width),
        .may_have_fewer_slots = !is_json,
        .most_threads = is_automatic && !is_json ? USUAL_THREADS : limit,
        .most_functions = is_automatic && !is_json ? USUAL_FUNCTIONS : limit,
        .least_share = is_automatic && !is_json ? USUAL_LEAST_SHARE : 0,
        .most_ungrouped =
            is_automatic ? MOST_UNGROUPED_THREADS : MAX(limit, MOST_UNGROUPED_THREADS),
        .finds_phases = true,
    };
    return timeline_report_create(&request->report, request_query(request), settings);
}

const struct command timeline_command = {
    .name = "timeline",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "when threads and functions ran",
    .details = "Draws the run from left to right: a row for each of the N busiest threads, and one "
               "for the flat of each of the N heaviest functions. Below them are the run's phases, "
               "each with the window that selects it. Many threads are grouped by name. For heap "
               "snapshots of one process, it shows the functions that grew most.",
    .examples = {"timeline", "timeline parse", "timeline 20 time=1s:2s"},
    .arguments = TAKES_FILTERS,
    .renderer = &timeline_renderer,
    .run = run,
};
