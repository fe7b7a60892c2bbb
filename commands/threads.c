#include "report/threads.h"
#include "shell/request.h"

enum { THREADS_AT_PROMPT = 20 };

static struct error *run(struct request *request)
{
    return threads_report_create(&request->report, request_query(request),
                                 request_screenful(request, THREADS_AT_PROMPT));
}

const struct command threads_command = {
    .name = "threads",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "who ran, and who waited",
    .details =
        "One row for each thread, with its process, its ids and the function that has most "
        "of its flat. Where context switches were recorded, it shows how long the thread was "
        "blocked, and how long it was preempted: ready to run, but without a processor. To "
        "look at one thread, set tagfocus=tid=N.",
    .examples = {"threads", "threads sample_index=off_cpu", "threads 5 time=1s:2s"},
    .arguments = TAKES_FILTERS,
    .renderer = &threads_renderer,
    .run = run,
};
