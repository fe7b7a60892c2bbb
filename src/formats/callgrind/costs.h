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

struct costs {
    struct mentions mentions;
    VECTOR(struct site) sites; /* a few occur twice; interning their locations merges them */
    uint32_t *recent_sites;    /* a cache of ids */
    size_t recent_mask;

    VECTOR(struct arc) arcs; /* between sites, in place of locations */
    value_vector calls;      /* by arc */

    /* By column of the input. */
    VECTOR(value_vector) own;       /* then by site */
    VECTOR(value_vector) inclusive; /* then by arc */
};

struct costs costs_for_file(size_t file_size);

/* Gives the index of the site, which is added if need be. */
uint32_t costs_find_site(struct costs *costs, const struct site *site);

/* For a summary, which has one site for each mention. */
static inline uint32_t costs_function_site(struct costs *costs, uint32_t mention)
{
    while (UNLIKELY(costs->sites.count <= mention))
        vector_push(&costs->sites, (struct site){.mention = (uint32_t)costs->sites.count});
    return mention;
}

/* Moves everything into reading->input. */
MUST_CHECK struct error *costs_store(struct costs *costs, struct reading *reading,
                                     enum offset_kind offsets);

void costs_deinit(struct costs *costs);
