#include "report/coverage.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    return coverage_report_create(&request->report, request_query(request),
                                  request->options.cputime, request->options.min_coverage);
}

const struct command coverage_command = {
    .name = "coverage",
    .usage = "[cputime=TIME]",
    .summary = "how far it can be trusted",
    .details =
        "Classifies all samples, whatever the filters, by whether their stack is complete and "
        "their leaf has a name, and says how to record a better profile. With cputime= it also "
        "checks for missing time, and with min_coverage= it fails below that percentage.",
    .examples = {"coverage", "coverage cputime=11m45.497s", "coverage min_coverage=95"},
    .arguments = TAKES_OPTIONS,
    .renderer = &coverage_renderer,
    .run = run,
};
