/* The JSON members that several reports share. */
#pragma once

#include "render/renderer.h"

/* In the profile's own unit, and as an integer wherever it is one. */
void json_put_amount(struct json *json, const char *key, const struct amounts *amounts,
                     int64_t value);

/* "sample_type", "unit" and "total". */
void json_put_total(struct json *json, const struct report *report);

/* The same, and what the header lines of a text report say about estimates and repairs. */
void json_put_summary(struct json *json, const struct report *report);

/* Its names and module, and its file and line if the report's granularity has them. */
void json_put_node(struct json *json, const struct report *report, const struct report_node *node);

/* The same, and "flat", "cum" and "calls". */
void json_put_function(struct json *json, const struct report *report,
                       const struct function_row *function);

/* Its key, and its text or else its number and unit. */
void json_put_label(struct json *json, const struct recording *recording,
                    const struct label *label);

/* "labels": an object for each. */
void json_put_labels(struct json *json, const struct recording *recording, struct labels labels);
