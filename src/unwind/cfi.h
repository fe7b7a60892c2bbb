/* Call frame information: how to get from the registers at an address to those of the caller. */
#pragma once

#include "base/pool.h"
#include "symbolize/binary.h"
#include "unwind/expression.h"

enum frame_shape {
    SHAPE_UNKNOWN = 1, /* there is no information, or none for this architecture */
    SHAPE_FRAMED,      /* the frame pointer leads to the caller */
    SHAPE_FRAMELESS,   /* the frame pointer is still the caller's, and leads past it */
    SHAPE_OUTERMOST,   /* there is no caller */
};

/* Where the caller's value of a register is. Registers without a rule keep their value. */
struct register_rule {
    unsigned number;
    struct expression expression; /* if it is empty, the value is saved at the CFA plus `offset` */
    uint64_t offset;
};

struct frame_rule {
    struct expression cfa;
    bool is_outermost;
    bool is_signal_frame; /* what it leads to was interrupted, and made no call */
    bool is_go;
    size_t count;
    struct register_rule registers[];
};

/* A zeroed one is empty and ready. It must not outlive the binaries that it was asked about. */
struct cfi_cache {
    KEY_POOL(struct binary *) binaries;
    VECTOR(struct cfi_source) sources; /* parallel to `binaries` */
    struct arena rules;
};

enum frame_shape cfi_shape_at(struct cfi_cache *cache, struct binary *binary, uint64_t address);

/* Makes the rule at an address of x86-64 code, which lives as long as the cache; or gives NULL. */
const struct frame_rule *cfi_rule_at(struct cfi_cache *cache, struct binary *binary,
                                     uint64_t address);

void cfi_cache_deinit(struct cfi_cache *cache);
