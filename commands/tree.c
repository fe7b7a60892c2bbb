#include "report/callers.h"
#include "shell/request.h"

enum { USUAL_FUNCTIONS = 80 };

static struct error *run(struct request *request)
{
    return tree_report_create(&request->report, request_query(request),
                              options_for_trimming(&request->options, USUAL_FUNCTIONS));
}

const struct command tree_command = {
    .name = "tree",
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "peek for all functions",
    .details = "Like peek, for every function that trimming keeps. A call marked (indirect) passes "
               "through functions that are not shown.",
    .examples = {"tree", "tree 20 -cum"},
    .arguments = TAKES_FILTERS,
    .renderer = &callers_renderer,
    .run = run,
};
