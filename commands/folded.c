#include "report/stacks.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return folded_report_create(&request->report, request_query(request));
}

const struct command folded_command = {
    .name = "folded",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export as folded stacks",
    .details =
        "One line for each stack, for flame-graph tools, with its value in the profile's unit; "
        "set sample_index=samples for counts. Against a base there are two values, before and "
        "after.",
    .examples = {"folded > stacks.txt", "folded sample_index=samples | head"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .renderer = &folded_renderer,
    .run = run,
};
