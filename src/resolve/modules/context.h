/* What a resolution is made from. Every stage borrows this. */
#pragma once

#include "profile/recording.h"
#include "resolve/modules/resolver.h"

enum symbolize_mode {
    SYMBOLIZE_AUTO,  /* consult binaries where the profile gives no names */
    SYMBOLIZE_NONE,  /* never consult them */
    SYMBOLIZE_FORCE, /* prefer what they say to the profile's own names */
};

/* The options that bear on resolution. The strings are never NULL. */
struct symbol_settings {
    const char *binary_path; /* folders separated by colons, PPROF_BINARY_PATH's among them */
    const char *sysroot;
    const char *kallsyms;
    enum symbolize_mode symbolize;
    bool debuginfod;
    bool cache;
    bool repair;
};

struct resolve_context {
    struct resolver *resolver;
    const struct recording *recording;
    struct id_list inputs; /* the indexes of those in use; the others have no effect on anything */
    const struct symbol_settings *settings;
};

/* The `nth` of the inputs in use. */
static inline const struct input *context_input(const struct resolve_context *context, size_t nth)
{
    return context->recording->inputs.items[context->inputs.items[nth]];
}

/* Where the settings and the command line say to look, for a caller to add its own paths to. */
static inline struct search_scope context_search_scope(const struct resolve_context *context)
{
    return (struct search_scope){
        .binary_path = context->settings->binary_path,
        .sysroot = context->settings->sysroot,
        .recorded_path = "",
        .named = context->recording->binaries,
        .asks_debuginfod = context->settings->debuginfod,
    };
}
