/* What the steps that make a trace share. */
#pragma once

#include "resolve/stacks/checked_stacks.h"
#include "unwind/cfi.h"

/* What is known about one location. Each field is worked out at first need, and is zero before. */
struct site {
    uint8_t root;        /* an enum root_kind */
    uint8_t shape;       /* an enum frame_shape */
    uint8_t frame_count; /* with the inlined frames that the profile gives */
    bool has_sought_rule;
};

/* Lasts as long as the locations do, so that many inputs cost no more than one. */
struct check_cache {
    VECTOR(struct site) sites; /* by location */
    VECTOR(uint8_t) roles;     /* by location; apart, since every frame of every stack needs one */
    VECTOR(const struct frame_rule *) rules; /* by location, for unwinding; NULL where none */
    struct cfi_cache cfi;
};

struct checker {
    struct locations *locations;
    struct recording *recording;
    struct check_cache *cache;
    struct input *input;
    uint32_t depth_limit;
    id_vector frames; /* the stack in the making: locations, leaf first */
};

/* Works for a location that was interned a moment ago. The next call may move the result. */
static inline struct site *site_of(struct checker *checker, uint32_t location)
{
    if (UNLIKELY(location >= checker->cache->sites.count))
        vector_extend(&checker->cache->sites, checker->recording->locations.count);
    return &checker->cache->sites.items[location];
}

static inline enum frame_shape frame_shape_at(struct checker *checker, uint32_t location)
{
    struct site *site = site_of(checker, location);
    if (UNLIKELY(!site->shape)) {
        const struct location_symbol *place = locations_symbol(checker->locations, location);
        site->shape = (uint8_t)(place->binary ? cfi_shape_at(&checker->cache->cfi, place->binary,
                                                             place->address)
                                              : SHAPE_UNKNOWN);
    }
    return site->shape;
}

static inline const struct module *module_at(const struct checker *checker, uint32_t location)
{
    return recording_module(checker->recording,
                            recording_location(checker->recording, location)->module);
}
