#include "formats/pprof/write.h"
#include "render/renderer.h"
#include "report/snapshot.h"

static void write_proto(struct output *output, const struct report *report)
{
    pprof_write(((const struct snapshot_report *)report)->snapshot.recording, &output->text);
}

const struct renderer proto_renderer = {write_proto};
