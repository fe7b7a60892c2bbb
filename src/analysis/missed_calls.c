#include "analysis/missed_calls.h"

/* glibc's mcount has one table for all threads, and drops each call that finds the table in use. */
bool may_lack_calls(const struct view *view, const struct input *input)
{
    if (input->facts.may_lack_calls)
        return true;
    if (input->facts.producer != PRODUCER_GPROF)
        return false;
    const struct binary *program =
        resolution_name_source(view->resolution, input->main_module).binary;
    return program && binary_can_start_threads(program);
}
