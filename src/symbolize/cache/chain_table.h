/* The inline chains that are known of a binary, by address, and their encoding in the cache. */
#pragma once

#include "base/buffer.h"
#include "base/file_stamp.h"
#include "base/pool.h"
#include "symbolize/symbols/source_frame.h"

struct chain_entry {
    struct inline_chain chain;
    enum source_detail detail;
};

/* A .dwo, .dwp or dwz file that chains were read from. They are stale once it changes. */
struct chain_source {
    struct file_stamp stamp;
    uint64_t path; /* an id in the table's `strings` */
};

/* A zeroed one is empty and ready. */
struct chain_table {
    KEY_POOL(uint64_t) addresses;
    VECTOR(struct chain_entry) by_address;
    KEY_POOL(struct chain_source) sources;
    struct blob_pool strings;
    struct arena frames;
};

/* NULL unless the address has a chain in at least this detail. */
const struct chain_entry *chain_table_find(const struct chain_table *table, uint64_t address,
                                           enum source_detail detail);

/* Stores a copy of the chain, and returns that copy. Chains returned earlier stay valid. */
struct inline_chain chain_table_add(struct chain_table *table, uint64_t address,
                                    struct chain_entry entry);

void chain_table_add_source(struct chain_table *table, const char *path, const struct stat *status);

void chain_table_encode(const struct chain_table *table, struct buffer *out);

/* Fills an empty table. Leaves it empty if the bytes are damaged or a source has changed. */
void chain_table_decode(struct chain_table *table, struct slice bytes);

void chain_table_deinit(struct chain_table *table);
