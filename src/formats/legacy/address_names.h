/* The names that a legacy profile itself gives to its addresses. */
#pragma once

#include "formats/format.h"

/* A zeroed one is empty and ready. */
struct address_names {
    KEY_POOL(uint64_t) addresses;
    id_vector frames; /* ids of given frames, parallel to `addresses` */
};

void address_names_add(struct address_names *names, uint64_t address, uint32_t frames);

/* The given frames of an address, or 0. */
uint32_t address_names_find(const struct address_names *names, uint64_t address);

/* Reads the lines that end a Java profile: "0xID method (file:line)". */
MUST_CHECK struct error *address_names_read_java(struct address_names *names,
                                                 struct reading *reading, struct slice text);

/* The given frames for one function at "file:line". */
uint32_t intern_frame_at(struct recording_builder *builder, struct slice name,
                         struct slice file_and_line);

void address_names_deinit(struct address_names *names);
