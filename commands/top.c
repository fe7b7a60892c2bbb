#include "report/top.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return top_report_create(&request->report, request_query(request),
                             request_table_trimming(request));
}

const struct command top_command = {
    .name = "top",
    .aliases = {"text"},
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "the costliest functions",
    .details = "flat is what a function spends itself, and cum includes all that it calls; "
               "recursion counts once. Calls are shown only where the profile counted them. "
               "Prints 10 rows at the prompt, and all rows in batch use.",
    .examples = {"top30", "top -cum", "top 20 parse -malloc"},
    .arguments = TAKES_FILTERS,
    .renderer = &top_renderer,
    .run = run,
};
