/* An executable or shared library, together with its separate debug file. Addresses are ELF
 * addresses. It owns all that it hands out. One thread at a time may use it. */
#pragma once

#include <libelf.h>

#include "base/slice.h"
#include "symbolize/symbols/source_frame.h"
#include "symbolize/symbols/symbol_table.h"

struct binary;

const char *binary_path(const struct binary *binary);
const char *binary_build_id(const struct binary *binary); /* hexadecimal, or "" */
unsigned binary_machine(const struct binary *binary);     /* EM_X86_64, EM_AARCH64, ... */
uint64_t binary_entry_point(const struct binary *binary);
bool binary_is_static(const struct binary *binary);

/* The file with the DWARF or the full symbol table: this one, another, or NULL. */
const char *binary_debug_path(const struct binary *binary);

Elf *binary_elf(const struct binary *binary);

/* Fails if no loaded segment holds the offset. */
bool binary_address_of_offset(const struct binary *binary, uint64_t offset, uint64_t *address);

/* The bytes from an address to the end of its segment; empty if the file does not hold them. */
struct slice binary_code_at(const struct binary *binary, uint64_t address);

/* The named functions, PLT stubs included, one name for each range. Built at first use. */
const struct symbol_table *binary_symbols(struct binary *binary);

/* The named function that covers the address, or else an unnamed one with the bounds that
 * .eh_frame gives, or else NULL. The pointer stays good for the binary's life. */
const struct symbol *binary_function_at(struct binary *binary, uint64_t address);

/* Fills one chain for each address. The addresses are ascending and distinct. The chains live as
 * long as the binary. Stops early, leaving chains empty, while an interrupt is pending. */
void binary_inline_chains(struct binary *binary, const uint64_t *addresses, size_t count,
                          enum source_detail detail, struct inline_chain *chains);

/* What the debug information lacked so far, such as a .dwo or dwz file; NULL if nothing. */
const char *binary_debug_problem(const struct binary *binary);
