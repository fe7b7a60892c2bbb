#include "report/cycles.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return cycles_report_create(&request->report, request_query(request),
                                request_row_limit(request));
}

const struct command cycles_command = {
    .name = "cycles",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "cycles, real and false",
    .details =
        "A cycle is recursion if one stack goes round it. It is merged_names if it vanishes when "
        "templates and overloads are kept apart, merged_contexts if its calls come from different "
        "stacks, and unknown if there are no stacks. Each member is listed with its cum.",
    .examples = {"cycles", "cycles templates=off overloads=off"},
    .arguments = TAKES_FILTERS,
    .renderer = &cycles_renderer,
    .run = run,
};
