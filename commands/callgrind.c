#include "report/call_sites.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return call_sites_report_create(&request->report, request_query(request));
}

const struct command callgrind_command = {
    .name = "callgrind",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export for KCachegrind",
    .details = "Sample counts are never written as call counts. The format needs a count for each "
               "call, so if the profile has none it is written as 1, and the header says so.",
    .examples = {"callgrind > callgrind.out.export"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .renderer = &callgrind_renderer,
    .run = run,
};
