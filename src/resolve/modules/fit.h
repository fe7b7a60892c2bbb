/* Whether a file is the one that was profiled. */
#pragma once

#include "profile/recording.h"
#include "symbolize/binary.h"

/* A file that seemed to fit, until the stacks were checked against its code. */
struct refused_file {
    const struct elf_file *file;
    const char *objection;
};

/* What the inputs in use say about one module. */
struct module_use {
    uint32_t id;
    const struct module *module; /* with the path and the mapping that it had in `input` */
    const struct input *input;   /* the first input that lists the module, or NULL */
    bool is_main;
    string_vector directories;     /* of the profiles that list it; the strings are borrowed */
    id_vector locations;           /* all that lie in it, if it has no build id */
    struct location first_unwound; /* a return address in it that unwinding found, or zero */
    VECTOR(struct refused_file) refused;
};

struct fit {
    char *objection; /* why the file is not the module, or NULL; the caller frees it */
    /* How many of the profile's addresses make no sense in the file. Even the right file can have
     * some. */
    size_t doubts;
};

struct fit fit_check(const struct recording *recording, const struct module_use *use,
                     struct binary *binary);

/* For a file that fits: whether it has the module's build id, or is the very file that ran. */
bool fit_is_proven(const struct module_use *use, const struct binary *binary);

/* For a file that is not proven: whether it has taken the place of the one that ran, as in an
 * upgrade. It may still have the same contents. */
bool fit_is_replacement(const struct recording *recording, const struct module_use *use,
                        const struct binary *binary);

/* In how much of an input a file's code may contradict the stacks, and the file still fit. */
unsigned tolerated_stack_percent(const struct input *input);
