/* The names that `samply record --unstable-presymbolicate` saves beside a profile. */
#pragma once

#include "formats/json/firefox_tables.h"

struct samply_address {
    uint32_t library;
    uint32_t address;
};

/* A zeroed one is empty. Its texts are strings of the recording. */
struct samply_symbols {
    VECTOR(struct samply_library {
        uint32_t debug_name;
        uint32_t build_id;
    }) libraries;
    KEY_POOL(struct samply_address) addresses;
    id_vector names; /* parallel to `addresses` */
};

/* Reads the file that belongs to the input, if there is one. If that is damaged, it is left out
 * with a remark. */
void samply_symbols_read(struct samply_symbols *symbols, struct reading *reading);

/* The index of the library, or NO_ID. */
uint32_t samply_symbols_library(const struct samply_symbols *symbols,
                                const struct recording *recording,
                                const struct firefox_library *library);

/* The name of the function at an address, or 0. */
uint32_t samply_symbols_name(const struct samply_symbols *symbols, struct samply_address address);

void samply_symbols_deinit(struct samply_symbols *symbols);
