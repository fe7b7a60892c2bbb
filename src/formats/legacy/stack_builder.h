/* From the addresses of a legacy profile, leaf first, to its samples. */
#pragma once

#include "formats/legacy/address_names.h"
#include "profile/address_space.h"

enum address_style {
    ADDRESSES_RETURN,      /* each is a return address */
    ADDRESSES_AFTER_LEAF,  /* each but the leaf is */
    ADDRESSES_IN_CALLS,    /* as the last, but already moved back into their calls */
    ADDRESSES_JAVA_FRAMES, /* no addresses at all, but keys of `names` */
};

/* A zeroed one, with `reading` set, is ready. */
struct stack_builder {
    struct reading *reading;
    enum address_style style;
    struct address_space space;
    struct address_names names;
    bool has_map;

    id_vector locations;
    uint64_t leaf;
    size_t depth; /* of the stack at hand, in addresses offered */
    size_t deepest;

    bool has_go_comments;
    size_t go_cut_depth; /* the fewest frames shown of any stack that Go cut short, or 0 */
};

/* Reads the memory map that ends a text profile, and gives the text before it. */
struct slice stack_builder_take_map(struct stack_builder *builder, struct slice text);

/* `frames` are what the file says is at the address, or 0. */
void stack_builder_push(struct stack_builder *builder, uint64_t address, uint32_t frames);

/* Takes the end of a row: "@ 0x1234 0x5678". Go's comments below the row, which name the frames,
 * take the place of the addresses. Fails, with nothing pushed, on anything else. */
bool stack_builder_push_row(struct stack_builder *builder, struct slice row);

/* Interns what was pushed, gives the sample's index, and starts the next stack. */
MUST_CHECK struct error *stack_builder_finish(struct stack_builder *builder, uint32_t labels,
                                              uint32_t *index);

/* Sets the facts that follow from the stacks. `depth_limit` is the usual one of a producer other
 * than Go, or 0. */
void stack_builder_describe(const struct stack_builder *builder, uint32_t depth_limit);

void stack_builder_deinit(struct stack_builder *builder);
