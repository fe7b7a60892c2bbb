/* The inside of a binary, for the code that finds its files and reads its debug information. */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/go/function_table.h"
#include "symbolize/search/search_scope.h"

struct binary {
    struct elf_file *file;
    struct elf_file *debug_file; /* or NULL */
    struct elf_file *mini_debug_file;
    struct search_scope scope; /* where its debug files are looked for; zero until it is used */

    struct symbol_table symbols;
    struct symbol_table bounds;
    struct go_table go_table;
    bool has_go_table;
    bool has_symbols;
    bool has_bounds;

    struct frame_store *frames; /* NULL until source frames are asked for */
};

/* Takes over the file. Passes NULL through. */
struct binary *binary_create(struct elf_file *file);
void binary_destroy(struct binary *binary);

/* The functions that .eh_frame knows, without names. Built at first use. */
const struct symbol_table *binary_bounds(struct binary *binary);

/* Go's own table of functions, or NULL. Read at first use. */
const struct go_table *binary_go_table(struct binary *binary);

/* The file that holds the DWARF, or NULL. */
const struct elf_file *binary_dwarf_file(const struct binary *binary);

void frame_store_destroy(struct frame_store *store);
