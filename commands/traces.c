#include "report/stacks.h"
#include "shell/request.h"

enum { STACKS_AT_PROMPT = 20 };

static struct error *run(struct request *request)
{
    return traces_report_create(&request->report, request_query(request),
                                request_screenful(request, STACKS_AT_PROMPT));
}

const struct command traces_command = {
    .name = "traces",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "the heaviest stacks",
    .details =
        "Each stack starts with its leaf, and comes with its labels. Prints 20 on the screen "
        "at the prompt, and all of them otherwise.",
    .examples = {"traces", "traces 5 malloc"},
    .arguments = TAKES_FILTERS,
    .renderer = &traces_renderer,
    .run = run,
};
