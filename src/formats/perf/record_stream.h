/* Splits the data of a perf.data file into records, inflating those that are compressed. */
#pragma once

#include "formats/format.h"
#include "formats/perf/session.h"

struct record_stream {
    struct reading *reading;
    struct slice file;
    struct byte_reader data; /* a part of the file; afterwards, what was no whole record */
    bool is_input;           /* the file is the one being read, and not a data.N beside it */

    /* Results. */
    bool ends_in_record; /* the last record is not whole */
    bool ends_in_round;  /* its last FINISHED_ROUND is missing, where perf writes those */
};

/* Gives each record to the session, and stops at the first that is not whole. */
MUST_CHECK struct error *record_stream_read(struct record_stream *stream,
                                            struct perf_session *session);
