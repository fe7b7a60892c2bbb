/* Prints the frames of ELF addresses, to test and compare the reading of debug information.
 * Usage: symbolize BINARY <ADDRESSES, which are hexadecimal.
 * Each line of output is an address and, innermost first, `name|file|line` after tabs. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "symbolize/binary_store.h"

static void print_address(struct binary *binary, uint64_t address)
{
    struct inline_chain chain;
    binary_inline_chains(binary, &address, 1, SOURCE_LINES, &chain);
    printf("%" PRIx64, address);
    for (size_t i = 0; i < chain.count; i++)
        printf("\t%s|%s|%" PRIu32, chain.frames[i].name, chain.frames[i].file,
               chain.frames[i].line);
    const struct symbol *symbol = binary_function_at(binary, address);
    if (chain.count == 0 && symbol && symbol->name)
        printf("\t%s||0", symbol->name);
    putchar('\n');
}

int main(int argc, char **argv)
{
    CLEANUP(binary_store_deinit) struct binary_store store = {0};
    const struct elf_file *file = argc == 2 ? elf_store_open(&store.files, argv[1]) : NULL;
    if (!file)
        return 2;
    struct search_scope scope = {.binary_path = "", .sysroot = "", .recorded_path = argv[1]};
    struct binary *binary = binary_store_add_debug_file(&store, file, &scope);
    binary_set_scope(binary, &scope, false);

    CLEANUP(contents_deinit) struct contents input = {0};
    error_destroy(contents_read(STDIN_FILENO, &input));
    struct slice rest = input.bytes;
    uint64_t address;
    for (struct slice word; slice_take_word(&rest, &word) && slice_to_hex(word, &address);)
        print_address(binary, address);
    if (binary_debug_problem(binary))
        fprintf(stderr, "%s\n", binary_debug_problem(binary));
    return 0;
}
