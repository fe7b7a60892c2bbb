#include "report/binaries.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return binaries_report_create(&request->report, request_query(request));
}

const struct command binaries_command = {
    .name = "binaries",
    .usage = "",
    .summary = "the file behind each module",
    .details = "For each module with samples: its share, the file and the debug file that name its "
               "addresses, why a file was refused, and what to do where names are missing.",
    .examples = {"binaries", "binary_path=/opt/debug; binaries"},
    .group = COMMANDS_INPUTS,
    .renderer = &binaries_renderer,
    .run = run,
};
