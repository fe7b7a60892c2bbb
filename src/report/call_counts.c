#include "report/call_counts.h"

#include "analysis/missed_calls.h"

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
