#include "report/call_counts.h"

/* glibc's mcount has one table for all threads, and drops each call that finds the table in use. */
static bool may_lack_calls(const struct view *view, const struct input *input)
{
    if (input->facts.producer != PRODUCER_GPROF)
        return false;
    const struct binary *program =
        resolution_name_source(view->resolution, input->main_module).binary;
    return program && binary_can_start_threads(program);
}

void report_note_uncounted_calls(struct report *report)
{
    bool may_lack_any = false;
    vector_foreach (measured, &report->view.measure.inputs)
        may_lack_any |= may_lack_calls(&report->view, measured->input);
    if (!may_lack_any)
        return;
    report_add_note(report, NOTE_HEADER, "Calls are not exact: the program can have threads");
    report_add_note(report, NOTE_WARNING_ONCE,
                    "-pg misses the calls that threads make at the same time, so call counts may "
                    "be far too low, and cum shared out wrongly; callgrind counts them all");
}
