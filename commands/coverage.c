#include "analysis/coverage/coverage.h"

#include "render/coverage_report.h"
#include "shell/scene.h"

static struct error *check_threshold(const struct coverage *coverage, double least_percent)
{
    /* So that a threshold of exactly the share passes. */
    const double rounding = 1e-9;
    double share = coverage_share(coverage);
    if (least_percent < 0)
        return NULL;
    if (share * 100 + rounding < least_percent)
        return error_create(ERROR_FAILED, "coverage is %s, below min_coverage=%g",
                            share_text(share).text, least_percent);
    if (coverage->findings[FINDING_SUSPECT_RATE].is_found && !coverage->expected_time)
        return error_create(ERROR_FAILED, "min_coverage cannot be met with a suspect sampling "
                                          "rate, unless cputime= shows that no time is missing");
    if (coverage->findings[FINDING_DAMAGED_FILE].is_found && !coverage->expected_time)
        return error_create(ERROR_FAILED, "min_coverage cannot be met by a file that is cut short, "
                                          "unless cputime= shows how much is missing");
    return NULL;
}

static struct error *run(struct request *request)
{
    struct view_settings current = options_for_view(&request->options);
    struct view_settings settings = coverage_view_settings(&current);
    AUTO_SCENE struct scene scene = {0};
    TRY(scene_init_with(&scene, request, &settings, 0, false));
    CLEANUP(coverage_deinit) struct coverage coverage;
    coverage_init(&coverage, &scene.view, request->options.cputime);
    scene.amounts.total = coverage.total;
    if (request_begin_json(request))
        put_coverage(request->report, &coverage, &scene.amounts);
    else
        write_coverage(&request->output, &coverage, &scene.amounts);
    request->verdict = check_threshold(&coverage, request->options.min_coverage);
    return NULL;
}

const struct command coverage_command = {
    .name = "coverage",
    .usage = "[cputime=TIME]",
    .summary = "how far it can be trusted",
    .details = "Sorts all samples, whatever the filters, by whether their stack is whole and their "
               "leaf has a name, and says how to record a better profile. With cputime= it also "
               "checks for missing time, and with min_coverage= it fails below that percentage.",
    .examples = {"coverage", "coverage cputime=11m45.497s", "coverage min_coverage=95"},
    .arguments = TAKES_OPTIONS,
    .run = run,
};
