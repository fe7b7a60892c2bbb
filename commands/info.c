#include "report/inputs.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return info_report_create(&request->report, request_query(request));
}

const struct command info_command = {
    .name = "info",
    .usage = "",
    .summary = "the profile's origin and sample types",
    .details =
        "Shows what the file says about itself, and the unfiltered total of each sample "
        "type. A star marks the type that reports use; type another's name to switch. It also says "
        "what `mine` takes for whose code, and by which files, modules or names.",
    .examples = {"info"},
    .group = COMMANDS_INPUTS,
    .renderer = &info_renderer,
    .run = run,
};
