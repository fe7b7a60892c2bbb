#include "report/top_types.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct query query = request_query(request);
    CLEANUP(string_vector_deinit) string_vector types = {0};
    split_sample_types(query.recording, id_list_of(&query.selection.inputs),
                       query.settings.sample_index, &types);
    if (types.count == 1)
        return top_report_create(&request->report, query, request_table_trimming(request));
    request->renderer = &top_types_renderer;
    return top_types_report_create(&request->report, query, &types,
                                   request_table_trimming(request));
}

const struct command top_command = {
    .name = "top",
    .aliases = {"text"},
    .usage = "[N] [-cum] [FOCUS] [-IGNORE]",
    .summary = "the costliest functions",
    .details =
        "flat is what a function spends itself, and cum includes all that it calls; "
        "recursion counts once. Calls are shown only where the profile counted them. "
        "Prints 10 rows at the prompt, and all rows in batch use. With sample_index=A,B it shows "
        "the flat and cum of both types, and the ratio of A to B.",
    .examples = {"top30", "top -cum", "top 20 parse -malloc"},
    .arguments = TAKES_FILTERS,
    .renderer = &top_renderer,
    .run = run,
};
