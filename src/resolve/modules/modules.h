/* The first stage of resolution: for each module, the file that has its symbols. A file is looked
 * for when it is first needed, and modules that turn out to be one file share one binary. */
#pragma once

#include "resolve/modules/name_source.h"
#include "resolve/modules/named_files.h"

struct module_state {
    struct module_use use;
    bool is_searched;
    struct name_source source;
};

/* The kernel of an input, or one of its processes. */
struct runtime_key {
    uint32_t input; /* its serial number */
    uint32_t pid;   /* NO_ID for the kernel */
};

struct modules {
    const struct resolve_context *context;
    struct module_state *states; /* by module */
    size_t count;
    named_files named;
    bool libraries_are_searched;
    struct arena texts;
    KEY_POOL(const struct elf_file *) chosen_files;
    VECTOR(struct binary *) chosen_binaries; /* each of those files with its debug file */

    KEY_POOL(struct runtime_key) runtime_keys;
    VECTOR(struct name_source) runtime_sources; /* parallel to `runtime_keys` */
    VECTOR(struct symbol_table *) perf_maps;
    struct arena runtime_texts;
};

struct modules *modules_create(const struct resolve_context *context);
void modules_destroy(struct modules *modules);

/* The module, with the path and mapping that it had in the first input in use that lists it. */
static inline const struct module *modules_get(const struct modules *modules, uint32_t id)
{
    return modules->states[id].use.module;
}

/* Records a location that unwinding found, as evidence for choosing its module's file. A library
 * that was never sampled has no location in the profile, so the return address by which unwinding
 * first reaches it is the only evidence. */
void modules_note_unwound(struct modules *modules, const struct location *location);

/* If the kernel is among the needed modules, reads its symbols in parallel with those of the
 * binaries: /proc/kallsyms takes as long to read as a large binary. `is_needed` is by module. */
void modules_preload(struct modules *modules, const bool *is_needed);

/* Where the module's names come from. The first call searches for its file. The result is empty for
 * a module that no input in use lists. */
const struct name_source *modules_name_source(struct modules *modules, uint32_t id);

/* "libc.so.6", "[kernel]", "[anon]"; empty if nothing is known. */
const char *modules_name(struct modules *modules, uint32_t id);

/* NULL unless the module is a file that was found. It reads no kernel symbols and no perf map. */
struct binary *modules_binary(struct modules *modules, uint32_t id);

/* Whether a build id, or the file's own history, proves that the binary is the one that ran. */
bool modules_binary_is_proven(const struct modules *modules, uint32_t id);

/* Whether the binary is not proven, and was put at the module's path after the recording. */
bool modules_binary_is_replacement(const struct modules *modules, uint32_t id);

/* Gives up the module's binary for this reason, and looks for another when one is next needed.
 * Fails if it is proven. */
bool modules_refuse_binary(struct modules *modules, uint32_t id, const char *objection);

/* The location's binary, and its ELF address there; NULL if there is none, or it lies outside. */
struct binary *modules_locate(struct modules *modules, const struct location *location,
                              uint64_t *address);

/* Why the `index`th of recording->binaries is used for no module; NULL if it is used. */
const char *modules_why_unused(struct modules *modules, size_t index);
