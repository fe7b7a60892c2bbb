#include "report/snapshot.h"
#include "shell/request.h"

enum { SAMPLES_AT_PROMPT = 20 };

static struct error *run(struct request *request)
{
    return snapshot_report_create(&request->report, request_query(request),
                                  request_screenful(request, SAMPLES_AT_PROMPT));
}

const struct command raw_command = {
    .name = "raw",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "what `proto` would write, as text",
    .details =
        "Samples with all their values and location numbers, leaf first; then the locations; "
        "then the mappings. Prints the first 20 samples on the screen at the prompt, and all "
        "of them otherwise.",
    .examples = {"raw", "raw > profile.txt"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .renderer = &raw_renderer,
    .run = run,
};
