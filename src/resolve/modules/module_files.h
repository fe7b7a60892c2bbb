/* Which file on this machine belongs to each module. Files are looked for at first need, and
 * modules that turn out to be one file share one binary. */
#pragma once

#include "profile/recording.h"
#include "resolve/modules/settings.h"
#include "symbolize/binary.h"

struct module_file {
    struct binary *binary; /* NULL unless a file was found that fits */

    /* Why the first candidate that was there does not fit, starting with its path; else NULL.
     * With a binary too, it is a file that the user named, and another one was used. */
    const char *refusal;
};

struct module_files;

/* Borrows both, which must outlive it. */
struct module_files *module_files_create(const struct recording *recording,
                                         const struct symbol_settings *settings);
void module_files_destroy(struct module_files *files);

/* For any module of the recording, even one that was added later. Not thread-safe. */
struct module_file module_files_get(struct module_files *files, uint32_t module);

/* The location's binary, and its ELF address there; NULL if there is none, or it lies outside. */
struct binary *module_files_locate(struct module_files *files, const struct location *location,
                                   uint64_t *address);

/* Why the `index`th of recording->binaries is used for no module; NULL if it is used. */
const char *module_files_why_unused(struct module_files *files, size_t index);
