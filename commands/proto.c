#include "report/snapshot.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return snapshot_report_create(&request->report, request_query(request), SIZE_MAX);
}

const struct command proto_command = {
    .name = "proto",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export as pprof's profile.proto",
    .details =
        "Writes every sample type, filtered, with names and lines, so that it opens anywhere "
        "without the binaries. It keeps all that `coverage` knows, in a way that pprof ignores. "
        "Several profiles become one. On a terminal, without a file "
        "name, it writes profile001.pb.gz.",
    .examples = {"proto > merged.pb.gz"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .file_suffix = ".pb.gz",
    .extensions = {".gz", ".pb"},
    .renderer = &proto_renderer,
    .run = run,
};
