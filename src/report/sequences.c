#include "report/sequences.h"

#include "base/interrupt.h"
#include "report/header.h"

static void deinit(struct report *report)
{
    struct sequences_report *result = (struct sequences_report *)report;
    sequences_deinit(&result->sequences);
    blob_pool_deinit(&result->stacks);
    free(result->stack_of_sample);
    vector_deinit(&result->functions);
}

static struct error *add_stacks(struct sequences_report *result)
{
    const struct view *view = &result->report.view;
    AUTO_FREE uint32_t *numbers = NEW_ARRAY(uint32_t, view->nodes.count); /* indexes, plus one */
    AUTO_VECTOR id_vector frames = {0};
    AUTO_VECTOR id_vector stack = {0};
    result->stack_of_sample = NEW_ARRAY(uint32_t, view->samples.count);
    for (size_t i = 0; i < view->samples.count && !interrupt_pending(); i++) {
        if (view->values.items[i] < 0 || view->samples.items[i].is_base)
            return error_create(ERROR_FAILED,
                                "speedscope's format has no place for a base, or for "
                                "negative values; `flame > FILE.svg` shows a comparison");
        view_stack(view, &view->samples.items[i], &frames);
        stack.count = 0;
        while (frames.count) {
            uint32_t node = view->frame_map.items[frames.items[--frames.count]].node;
            if (!numbers[node]) {
                vector_push(&result->functions, report_add_node(&result->report, node));
                numbers[node] = (uint32_t)result->functions.count;
            }
            vector_push(&stack, numbers[node] - 1);
        }
        result->stack_of_sample[i] = blob_pool_intern_ids(&result->stacks, id_list_of(&stack));
    }
    return interrupt_check();
}

struct error *sequences_report_create(struct report **report, struct query query)
{
    struct sequences_report *result = NEW_REPORT(struct sequences_report, report, deinit);
    TRY(report_open_stack_export_view(*report, query));
    result->title = describe_subject(*report);
    TRY(add_stacks(result));
    result->provenance = provenance_of_view(&result->report.view);
    result->provenance.facts.has_estimated_stacks = result->report.summary.is_estimated;
    if (sequences_have_raw_samples(&result->report.view))
        result->provenance.period.kind = PERIOD_NOT_STATED;
    return find_sequences(&result->report.view, &result->sequences);
}
