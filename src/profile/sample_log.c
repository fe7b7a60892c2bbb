#include "profile/sample_log.h"

#include "base/varint.h"

/* An entry is up to three varints: the change of time, the change of the sample's index with one
 * more bit that says whether the value changed, and, if it did, the change of the value. */
enum { LONGEST_ENTRY = 3 * LONGEST_VARINT };

void sample_log_add(struct sample_log *log, struct timed_sample entry)
{
    struct timed_sample last = log->last_added;
    bool value_changes = entry.value != last.value;
    vector_reserve(&log->bytes, log->bytes.count + LONGEST_ENTRY);
    char *next = log->bytes.items + log->bytes.count;
    next = put_varint(next, encode_change(last.time, entry.time));
    next = put_varint(next, encode_change(last.sample, entry.sample) << 1 | value_changes);
    if (value_changes)
        next = put_varint(next, encode_change(last.value, entry.value));
    log->bytes.count = (size_t)(next - log->bytes.items);

    log->first_time = log->count ? MIN(log->first_time, entry.time) : entry.time;
    log->last_time = log->count ? MAX(log->last_time, entry.time) : entry.time;
    log->last_added = entry;
    log->count++;
}

void sample_log_deinit(struct sample_log *log)
{
    vector_deinit(&log->bytes);
    *log = (struct sample_log){0};
}

struct sample_log_cursor sample_log_start(const struct sample_log *log)
{
    struct slice bytes = {log->bytes.items, log->bytes.count};
    return (struct sample_log_cursor){.rest = byte_reader_of(bytes, false)};
}

bool sample_log_next(struct sample_log_cursor *cursor)
{
    if (!bytes_remain(&cursor->rest))
        return false;
    struct timed_sample *entry = &cursor->entry;
    entry->time = apply_change(entry->time, read_varint(&cursor->rest));
    uint64_t code = read_varint(&cursor->rest);
    entry->sample = (uint32_t)apply_change(entry->sample, code >> 1);
    if (code & 1)
        entry->value = apply_change(entry->value, read_varint(&cursor->rest));
    return true;
}
