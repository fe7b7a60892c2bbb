/* The options that bear on resolution. The strings are borrowed, and never NULL. */
#pragma once

#include <stdbool.h>

enum symbolize_mode {
    SYMBOLIZE_AUTO,  /* consult binaries where the profile gives no names */
    SYMBOLIZE_NONE,  /* never consult them */
    SYMBOLIZE_FORCE, /* prefer what they say to the profile's own names */
};

struct symbol_settings {
    const char *binary_path; /* folders separated by colons, PPROF_BINARY_PATH's among them */
    const char *sysroot;
    const char *kallsyms;
    enum symbolize_mode symbolize;
    bool debuginfod;
    bool cache;
    bool repair;
};
