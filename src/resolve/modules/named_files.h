/* The binaries and debug files that the user named, and the modules that each is meant for. */
#pragma once

#include "resolve/modules/module_search.h"

struct named_file {
    const char *path;
    const struct elf_file *file; /* NULL if it cannot be read */
    bool is_claimed;             /* some module has its name or its build id */
    char *refusal;               /* why it first failed to fit, or NULL */
};

typedef VECTOR(struct named_file) named_files;

/* Opens the files that were named with the recording's profiles. */
named_files named_files_open(const struct resolve_context *context);
void named_files_deinit(named_files *files);

/* Whether the module has the file's name or its build id. */
bool named_file_is_claimed_by(const struct named_file *named, const struct recording *recording,
                              const struct module *module);

enum named_kind { NAMED_BINARIES, NAMED_DEBUG_FILES };

/* Tries the named files of one kind that have the module's name or build id. If there are none and
 * the module is the main program, tries those that match no module. */
void named_files_try(named_files *files, struct module_search *search, enum named_kind kind);

/* Gives a named file that is an unstripped copy of the one that was found for a module, or else
 * `found`. A library claims the files that have its build id. A program does not, as they may be
 * meant for the programs of other inputs too. */
const struct elf_file *named_files_prefer_copy(named_files *files, const struct module_use *use,
                                               const struct elf_file *found);
