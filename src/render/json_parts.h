/* The JSON members that several reports share. */
#pragma once

#include "render/renderer.h"

/* Writes a value in the profile's own unit, as an integer if it has no fraction. */
void json_put_amount(struct json *json, const char *key, const struct amounts *amounts,
                     int64_t value);

/* "sample_type", "unit" and "total". */
void json_put_total(struct json *json, const struct report *report);

/* What json_put_total writes, and "estimated" and "repaired_samples". */
void json_put_summary(struct json *json, const struct report *report);

/* The node's names and module, and its file and line if the report's granularity has them. */
void json_put_node(struct json *json, const struct report *report, const struct report_node *node);

/* What json_put_node writes, and "flat", "cum" and "calls". */
void json_put_function(struct json *json, const struct report *report,
                       const struct function_row *function);

/* The label's key, and its text or else its number and unit. */
void json_put_label(struct json *json, const struct recording *recording,
                    const struct label *label);

/* "labels": an array with an object for each label. */
void json_put_labels(struct json *json, const struct recording *recording, struct labels labels);
