#include "report/sequences.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return sequences_report_create(&request->report, request_query(request));
}

const struct command speedscope_command = {
    .name = "speedscope",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export for the viewer speedscope",
    .details = "Each thread is a profile of its own, with its samples in the order of time where "
               "that is known. On a terminal, without a file name, it writes "
               "profile001.speedscope.json.",
    .examples = {"speedscope > run.speedscope.json"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .file_suffix = ".speedscope.json",
    .extensions = {".json"},
    .renderer = &speedscope_renderer,
    .run = run,
};
