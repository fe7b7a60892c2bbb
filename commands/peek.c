#include "report/callers.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return peek_report_create(&request->report, request_query(request), request->pattern,
                              (enum sort_order)request->options.sort);
}

const struct command peek_command = {
    .name = "peek",
    .usage = "PATTERN",
    .summary = "callers and callees",
    .details = "Callers stand above each function and callees below it, with the cost of that call "
               "and its share of the function's cum. Where calls were counted, 1+99 means one call "
               "from outside and 99 from the function itself.",
    .examples = {"peek ^evaluate$", "peek Search"},
    .arguments = TAKES_PATTERN,
    .renderer = &callers_renderer,
    .run = run,
};
