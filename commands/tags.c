#include "report/tags.h"
#include "shell/request.h"

enum { VALUES_AT_PROMPT = 10 };

static struct error *run(struct request *request)
{
    return tags_report_create(&request->report, request_query(request),
                              request_screenful(request, VALUES_AT_PROMPT));
}

const struct command tags_command = {
    .name = "tags",
    .usage = "[N] [TAGFOCUS] [-TAGIGNORE]",
    .summary = "threads and other labels",
    .details =
        "Shows what each value of each label weighs: perf's thread, pid and tid, Go's labels, "
        "and the bytes of allocations. Filter on them with tagfocus and tagignore, or make "
        "frames of them with tagroot.",
    .examples = {"tags", "tags thread=worker", "tagroot=thread; flame"},
    .arguments = TAKES_LABEL_FILTERS,
    .renderer = &tags_renderer,
    .run = run,
};
