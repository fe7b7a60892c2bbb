#include "analysis/snapshot.h"
#include "formats/pprof/write.h"
#include "shell/scene.h"

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(snapshot_deinit) struct snapshot snapshot = {0};
    TRY(scene_init_for_export(&scene, request));
    TRY(snapshot_init(&snapshot, &scene.view, SIZE_MAX));
    pprof_write(snapshot.recording, &request->output.text);
    return NULL;
}

const struct command proto_command = {
    .name = "proto",
    .usage = "[FOCUS] [-IGNORE] [> FILE]",
    .summary = "export as pprof's profile.proto",
    .details =
        "Writes every sample type, filtered, with names and lines, so that it opens anywhere "
        "without the binaries. Several profiles become one. On a terminal, without a file "
        "name, it writes profile001.pb.gz.",
    .examples = {"proto > merged.pb.gz"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .file_suffix = ".pb.gz",
    .run = run,
};
