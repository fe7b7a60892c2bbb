/* The costs and calls of a callgrind file. They wait here until the whole file has been read,
 * because only then is it known which functions their sites are in. */
#pragma once

#include "formats/callgrind/functions.h"

/* An instruction or a source line. */
struct site {
    uint64_t address;
    uint32_t mention;
    uint32_t file; /* a string */
    uint64_t line;
};

/* A zeroed one is empty and ready. */
struct costs {
    struct mentions mentions;
    KEY_POOL(struct site) sites;
    id_vector successors; /* by site: the one that was asked for after it, the last time */
    uint32_t latest_site;

    KEY_POOL(struct arc) arcs; /* between sites, in place of locations */
    value_vector calls;        /* by arc */

    /* By column of the input. */
    VECTOR(value_vector) own;       /* then by site */
    VECTOR(value_vector) inclusive; /* then by arc */
};

uint32_t costs_intern_site(struct costs *costs, const struct site *site);

/* Moves everything into reading->input. */
MUST_CHECK struct error *costs_store(struct costs *costs, struct reading *reading,
                                     enum offset_kind offsets);

void costs_deinit(struct costs *costs);
