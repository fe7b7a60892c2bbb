/* What a report has to say about the call counts that it shows or rests on. */
#pragma once

#include "report/report.h"

/* Adds a header line and a warning if some calls may not have been counted. */
void report_note_uncounted_calls(struct report *report);
