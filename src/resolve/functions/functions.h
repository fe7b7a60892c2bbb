/* Which sightings of a function, in symbols, debug information and profiles, are the same one.
 *
 * A function is its full name. Only where two of one name meet in one input do their file, module,
 * line or variant tell them apart, so that two builds of a program share their functions. */
#pragma once

#include "base/pool.h"
#include "symbolize/names/demangle.h"
#include "symbolize/names/name_forms.h"

/* The ids are strings of the function table. */
struct function {
    uint32_t names[NAME_FORM_COUNT];
    uint32_t mangled;
    uint32_t qualifier; /* what tells it from others of its full name, such as "a.c"; or empty */
    uint32_t unnumbered_qualifier; /* the same without line, column and hash, which builds change */
    uint32_t file;                 /* where it is declared, if known */
    uint32_t line;
    uint32_t module_name;
    bool is_rust_instance; /* a hash sets it apart, as template arguments would */
    bool is_catch_all;     /* all of a module's code that has no symbol */
};

/* One mention of a function. The strings are never NULL, and keep their address and text for as
 * long as sightings are being added. */
struct sighting {
    const char *symbol;
    const char *module_name;
    const char *file;
    uint32_t line;
    uint32_t column;
    uint64_t flags;
};

enum sighting_flags {
    SIGHTING_LOCAL = 1 << 0,    /* other files may have other functions of this name */
    SIGHTING_DECLARED = 1 << 1, /* `file` and `line` are those of its declaration */
    SIGHTING_NEVER_COLD = 1 << 2,
    SIGHTING_ANY_MODULE = 1 << 3, /* the name alone is unique, as in Go */
    SIGHTING_CATCH_ALL = 1 << 4,
};

/* All that could tell two functions apart. Candidates that never meet in an input are merged. */
struct candidate_key {
    uint32_t full_name;
    uint32_t module_name;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t variant;
    uint32_t may_be_global; /* a fragment, which is file-local even if its function is not */
};

struct sighted {
    uint32_t candidate;
    uint32_t module_name;
    enum piece_rank rank;
};

/* A zeroed table is empty and ready. */
struct functions {
    struct blob_pool strings;
    VECTOR(struct function) all; /* filled by functions_settle */

    KEY_POOL(struct sighting) sightings;
    VECTOR(struct sighted) sighted;
    KEY_POOL(struct candidate_key) candidate_keys;
    VECTOR(struct function) candidates;
    struct name_forms scratch;
};

struct sighted functions_add(struct functions *functions, const struct sighting *sighting);

/* Interns a path, without the "." and ".." that make one file look like two. */
uint32_t functions_intern_path(struct functions *functions, const char *path);

void functions_deinit(struct functions *functions);

static inline const char *functions_string(const struct functions *functions, uint32_t id)
{
    return blob_pool_text(&functions->strings, id);
}
