#include "report/assembly_listing.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct assembly_settings settings = {
        .listing = request_listing_settings(request),
        .intel_syntax = request->options.intel_syntax,
        .reads_source = !request_wants_json(request),
    };
    return assembly_listing_report_create(&request->report, request_query(request), settings);
}

const struct command disasm_command = {
    .name = "disasm",
    .usage = "PATTERN",
    .summary = "machine code with its costs",
    .details = "Draws jumps, shows your source line for each run of instructions, and names what "
               "was inlined there. An "
               "instruction's flat includes inlined code; a call's cum is what it costs in all. A "
               "sample often falls just after the instruction that took the time.",
    .examples = {"disasm evaluate", "disasm evaluate intel_syntax=on"},
    .arguments = TAKES_PATTERN,
    .renderer = &assembly_listing_renderer,
    .run = run,
};
