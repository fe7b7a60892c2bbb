#include "report/inputs.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return profiles_report_create(&request->report, request_query(request));
}

const struct command profiles_command = {
    .name = "profiles",
    .usage = "",
    .summary = "the profiles that are loaded",
    .details = "Shows the numbers that `use` and `base` take.",
    .examples = {"profiles"},
    .group = COMMANDS_INPUTS,
    .renderer = &profiles_renderer,
    .run = run,
};
