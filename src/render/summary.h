/* What every report says about its view before its own figures. */
#pragma once

#include "render/json.h"

/* "chess, from cpu.prof", as a picture's title. The caller frees it. */
char *describe_subject(const struct view *view);

/* "509 samples x 4ms = 2.04s", which the caller frees. */
char *describe_total(const struct measure *measure, const struct amounts *amounts);

/* "Filters: focus=parse (leaving 488ms, 19.87%)", which the caller frees. */
char *describe_filters(const struct view *view, const struct amounts *amounts);

/* The total, the active filters, and whatever is an estimate or a repair. */
void summarize_view(const struct view *view, const struct amounts *amounts,
                    enum cum_source cum_source, string_vector *lines);

void output_summary(struct output *output, const struct view *view, const struct amounts *amounts,
                    enum cum_source cum_source);

/* The same as members of a report. */
void put_summary(json_t *report, const struct view *view, const struct amounts *amounts);

/* " (inline)", " (partial-inline)" or "". */
const char *inline_mark(const struct cost *cost);

/* "s", unless the count is one. */
const char *plural(uint64_t count);
