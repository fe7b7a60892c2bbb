#include "report/source_listing.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return source_listing_report_create(&request->report, request_query(request),
                                        request_listing_settings(request));
}

const struct command list_command = {
    .name = "list",
    .usage = "PATTERN",
    .summary = "source, line by line",
    .details =
        "Inlined functions have listings of their own, and count in the cum of the line that "
        "calls them. Long stretches without cost are folded unless trim=off. If the source "
        "has moved, set source_path.",
    .examples = {"list evaluate", "list ^main$ source_path=../src"},
    .arguments = TAKES_PATTERN,
    .renderer = &source_listing_renderer,
    .run = run,
};
