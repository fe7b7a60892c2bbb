/* The raw samples of one sample type, each with its time. An input merges equal samples, which
 * loses their times; from this log a report can weigh the merged samples again for any window.
 *
 * Each entry is stored as its differences from the entry before, and takes 4 to 9 bytes. */
#pragma once

#include "base/byte_reader.h"
#include "base/vector.h"

/* Protobuf's zigzag code for `to - from`, which is small for a small change in either direction. */
static inline uint64_t encode_change(int64_t from, int64_t to)
{
    uint64_t difference = (uint64_t)to - (uint64_t)from;
    return difference << 1 ^ -(difference >> 63);
}

static inline int64_t apply_change(int64_t from, uint64_t code)
{
    return (int64_t)((uint64_t)from + (code >> 1 ^ -(code & 1)));
}

struct timed_sample {
    int64_t time;    /* nanoseconds on the profiler's own clock */
    int64_t value;   /* on the scale of the column's stored values */
    uint32_t sample; /* an index into the input's samples, which know their threads */
};

/* A zeroed one is empty and ready. The entries are in the order in which they were added. That need
 * not be the order of time: perf, for one, drains one processor's buffer after the other. */
struct sample_log {
    VECTOR(char) bytes;
    size_t count;
    int64_t first_time; /* the earliest and the latest, if there are entries */
    int64_t last_time;
    struct timed_sample last_added;
};

void sample_log_add(struct sample_log *log, struct timed_sample entry);
void sample_log_deinit(struct sample_log *log);

struct sample_log_cursor {
    struct byte_reader rest;
    struct timed_sample entry; /* the one that sample_log_next has found */
};

struct sample_log_cursor sample_log_start(const struct sample_log *log);

/* Moves to the next entry, which at the start is the first. Fails at the end. */
bool sample_log_next(struct sample_log_cursor *cursor);
