/* Splits the data of a perf.data file into records, inflating those that are compressed. */
#pragma once

#include "formats/format.h"
#include "formats/perf/session.h"

struct record_stream {
    struct reading *reading;
    struct slice file;
    /* The records to read; afterwards, the bytes left after the last whole one. */
    struct byte_reader data;
    bool is_input; /* the file is the one being read, and not a data.N beside it */

    /* Results. */
    bool ends_in_record; /* the last record is not whole */
    /* This perf writes FINISHED_ROUND records, but none follows the last sample. */
    bool ends_in_round;
};

/* Gives each record to the session, and stops at the first that is not whole. */
MUST_CHECK struct error *record_stream_read(struct record_stream *stream,
                                            struct perf_session *session);
