/* Whether a file is the one that was profiled. */
#pragma once

#include "profile/recording.h"
#include "symbolize/binary.h"

/* What the recording knows of one module. */
struct evidence {
    const struct recording *recording;
    uint32_t module;
    const struct input *input; /* one that lists it */
    struct id_list locations;  /* all that lie in it */
};

struct fit {
    char *objection; /* why it cannot be the file, for the caller to free; else NULL */
    size_t doubts;   /* how many addresses make no sense in it: some may even in the right file */
};

/* A debug file does not say where its code was in the binary. If one fits, it learns that here. */
struct fit fit_check(const struct evidence *evidence, struct binary *binary);

/* The ELF address for an offset of the module. Fails if that lies outside the binary. */
bool module_address(const struct module *module, const struct binary *binary, uint64_t offset,
                    uint64_t *address);
