/* Whether a file is the one that was profiled. */
#pragma once

#include "profile/recording.h"
#include "symbolize/binary.h"

/* What the inputs in use say about one module. */
struct module_use {
    uint32_t id;
    const struct module *module; /* with the path and the mapping that it had in `input` */
    const struct input *input;   /* the first that lists it; NULL if none does */
    bool is_main;
    string_vector directories;     /* of the profiles that list it; the strings are borrowed */
    id_vector locations;           /* all that lie in it, if it has no build id */
    struct location first_unwound; /* a return address in it that unwinding found, or zero */
};

struct fit {
    char *objection; /* why it cannot be the file, for the caller to free; else NULL */
    size_t doubts;   /* how many addresses make no sense in it: some may even in the right file */
};

struct fit fit_check(const struct recording *recording, const struct module_use *use,
                     struct binary *binary);
