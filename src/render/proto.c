#include "formats/pprof/write.h"
#include "render/renderer.h"
#include "report/snapshot.h"

static void write_proto(struct output *output, const struct report *report)
{
    const struct snapshot *snapshot = &((const struct snapshot_report *)report)->snapshot;
    pprof_write(snapshot->recording, &snapshot->samples, &output->text);
}

const struct renderer proto_renderer = {write_proto};
