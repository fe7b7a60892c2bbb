#include "report/top.h"

#include "report/header.h"

struct error *top_report_create(struct report **report, struct query query,
                                struct trim_settings trim)
{
    struct top_report *top = NEW_REPORT(struct top_report, report, NULL);
    CLEANUP(graph_deinit) struct graph graph = {0};
    TRY(report_open_view(*report, &query, 0));
    TRY(graph_init(&graph, &top->report.view));
    report_add_header(*report, graph.cum_source);
    top->counts_calls = graph.counts_calls;
    top->has_costs_per_call = graph.has_costs_per_call;

    AUTO_VECTOR id_vector ranked = {0};
    graph_rank(&graph, trim.order, trim.drop_negative, &ranked);
    top->row_count = report_limit(*report, ranked.count, trim.node_count, "rows");
    top->rows = REPORT_ARRAY(*report, struct function_row, top->row_count);
    for (size_t i = 0; i < top->row_count; i++)
        top->rows[i] = report_function_row(*report, &graph, ranked.items[i]);
    return NULL;
}
