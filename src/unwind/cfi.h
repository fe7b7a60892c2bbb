/* Call frame information (CFI): how to get from the registers at an address to the caller's. It is
 * taken from .eh_frame, from .debug_frame, or from the frame sizes in Go's function table. */
#pragma once

#include "symbolize/binary.h"
#include "unwind/expression.h"

/* What a walk along frame pointers meets at an address. */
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
    struct expression cfa; /* the canonical frame address, which is the caller's stack pointer */
    unsigned
        return_column; /* the register that has the return address once the rules are applied */
    bool is_outermost;
    bool is_signal_frame; /* the frame above it was interrupted, and made no call */
    /* The rule comes from Go's frame sizes, which do not mark where a goroutine starts or where the
     * runtime switches stacks. */
    bool is_go;
    bool saves_return_address;
    size_t count;
    struct register_rule registers[];
};

/* The CFI of one binary, which it borrows. One thread at a time may use it. */
struct cfi;

struct cfi *cfi_create(const struct binary *binary);
void cfi_destroy(struct cfi *cfi);

enum frame_shape cfi_shape_at(struct cfi *cfi, uint64_t address);

/* Whether the function has something on the stack at the address, so that a jump from there cannot
 * be a tail call. False if that is unknown. */
bool cfi_has_frame_at(struct cfi *cfi, uint64_t address);

/* The rule at an ELF address, which lives as long as `cfi`; NULL if there is none. */
const struct frame_rule *cfi_rule_at(struct cfi *cfi, uint64_t address);
