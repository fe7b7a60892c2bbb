/* A module is something that holds code: a program, a shared library, the kernel, or memory with
 * generated code. */
#pragma once

#include "base/slice.h"

enum module_kind {
    MODULE_NONE,   /* module 0, for frames of which the file gives no origin */
    MODULE_FILE,   /* an executable or a shared library */
    MODULE_KERNEL, /* the kernel, or one of its modules */
    MODULE_VDSO,
    MODULE_ANONYMOUS, /* executable memory without a file: generated code */
    MODULE_UNMAPPED,  /* stands for the addresses that lie in no executable mapping */
};

/* The path of the kernel image. perf may append a symbol's name, as in "[kernel.kallsyms]_text",
 * and the module's `file_offset` is then that symbol's runtime address. */
#define KERNEL_MODULE_PATH "[kernel.kallsyms]"

/* The function that stands for time in the kernel, where a recording could not look inside it. */
#define SYSTEM_TIME_NAME "[system]"

/* What the offsets of a module's locations are. */
enum offset_kind {
    OFFSETS_IN_FILE,
    OFFSETS_ELF_ADDRESSES,
    OFFSETS_IN_IMAGE, /* ELF addresses, less that of the first segment */
    OFFSETS_RUNTIME_ADDRESSES,
    OFFSETS_MEANINGLESS, /* the frames are known only by the names that the profile gives */
};

struct module {
    enum module_kind kind;
    enum offset_kind offsets;
    uint32_t path;     /* a string: as recorded, without " (deleted)" */
    uint32_t build_id; /* a string: lower-case hexadecimal, or empty */
    uint32_t pid;      /* of anonymous code: the process whose perf map names it, or 0 */

    /* A string: why a file for it was refused when the profile was exported; or empty. */
    uint32_t stored_refusal;

    /* Its first mapping, for checking a binary and for exports. Zero if unknown. */
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;
};

/* Tells what is mapped from the name that the kernel gives the mapping. */
enum module_kind module_kind_of_path(struct slice path);
