/* What a binary's DWARF has said so far, by address, and the bytes in which that is cached. */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "symbolize/binary.h"

struct answer {
    struct inline_chain chain;
    enum source_detail detail;
};

/* Tells one state of a file from another. */
struct file_stamp {
    int64_t size;
    int64_t seconds;
    int64_t nanoseconds;
};

/* A .dwo, .dwp or dwz file that answers came from. */
struct answer_source {
    struct file_stamp stamp;
    uint64_t path; /* a string */
};

/* A zeroed one is empty and ready. */
struct chain_table {
    KEY_POOL(uint64_t) addresses;
    VECTOR(struct answer) by_address;
    KEY_POOL(struct answer_source) sources;
    struct blob_pool strings;
    struct arena frames;
};

struct file_stamp file_stamp_of(const struct stat *status);

/* NULL unless the address was answered in at least this detail. */
const struct answer *chain_table_find(const struct chain_table *answers, uint64_t address,
                                      enum source_detail detail);

/* Keeps a copy of the chain, which it returns. Earlier copies stay good. */
struct inline_chain chain_table_add(struct chain_table *answers, uint64_t address,
                                    struct answer answer);

void chain_table_add_source(struct chain_table *answers, const char *path,
                            const struct stat *status);

void chain_table_encode(const struct chain_table *answers, struct buffer *out);

/* Fills an empty set. Leaves it empty if the bytes are damaged or a source has changed. */
void chain_table_decode(struct chain_table *answers, struct slice bytes);

void chain_table_deinit(struct chain_table *answers);
