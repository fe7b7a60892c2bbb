/* Reads what pexplore's extension adds to a Profile and to its samples. Call these functions only
 * for a document that has the extension. */
#pragma once

#include "formats/pprof/document.h"

/* Fails for a version that this release would misread. */
MUST_CHECK struct error *extension_check_version(const struct document *document);

/* Needs the columns and the locations. */
MUST_CHECK struct error *extension_read_header(struct document *document);

/* Set `document`, and zero the rest. */
struct share_reader {
    struct document *document;
    number_vector values;
    number_vector counts;
    number_vector sums; /* by column, of the shares of one sample */
};

/* Adds the shares of a sample, which has its stack and labels, and one value for each column. */
MUST_CHECK struct error *extension_add_sample(struct share_reader *reader, struct sample sample,
                                              const uint64_t *values, const struct slice *shares,
                                              size_t share_count);
void share_reader_deinit(struct share_reader *reader);

/* Needs the samples. */
MUST_CHECK struct error *extension_read_times(struct document *document);
