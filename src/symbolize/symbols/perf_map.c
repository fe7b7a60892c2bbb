#include "symbolize/symbols/perf_map.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/path.h"

typedef VECTOR(uint64_t) address_vector;

/* The pid in a name such as perf-123.map, or 0. */
static uint64_t pid_in_name(const char *path)
{
    struct slice name = slice_of(path_base_name(path));
    uint64_t pid;
    return slice_take_prefix(&name, "perf-") && slice_take_decimal(&name, &pid) ? pid : 0;
}

static char *find_in_directory(const char *directory, uint32_t pid)
{
    char *path = string_format("%s/perf-%" PRIu32 ".map", directory, pid);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    free(path);
    return NULL;
}

static bool has_process(const struct recording *recording, uint64_t pid)
{
    vector_foreach (module, &recording->modules) {
        if (module->kind == MODULE_ANONYMOUS && module->pid == pid)
            return true;
    }
    return false;
}

/* A named map that is no recorded process's own: it was renamed, or written in a container. */
static char *find_unclaimed(const struct recording *recording)
{
    vector_foreach (path, &recording->perf_maps) {
        uint64_t pid = pid_in_name(*path);
        if (pid == 0 || !has_process(recording, pid))
            return string_copy(*path);
    }
    return NULL;
}

char *perf_map_find(const struct recording *recording, const struct input *input, uint32_t pid)
{
    if (pid == 0)
        return find_unclaimed(recording);
    vector_foreach (named, &recording->perf_maps) {
        if (pid_in_name(*named) == pid)
            return string_copy(*named);
    }
    char *path = input->directory ? find_in_directory(input->directory, pid) : NULL;
    if (!path)
        path = find_in_directory("/tmp", pid);
    return path ? path : find_unclaimed(recording);
}

static bool parse_line(struct slice line, struct arena *names, struct symbol *symbol)
{
    struct slice start;
    struct slice size;
    uint64_t length;
    if (!slice_take_word(&line, &start) || !slice_to_hex(start, &symbol->start) ||
        !slice_take_word(&line, &size) || !slice_to_hex(size, &length) ||
        __builtin_add_overflow(symbol->start, length, &symbol->end))
        return false;
    struct slice name = slice_head(slice_trim(line), LIMIT_NAME_BYTES);
    if (length == 0 || name.size == 0)
        return false;
    symbol->name = arena_copy(names, name);
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Every start and end, ascending and distinct. A piece lies between two neighbouring ones. */
static address_vector boundaries_of(const symbol_vector *lines)
{
    address_vector boundaries = {0};
    vector_foreach (line, lines) {
        vector_push(&boundaries, line->start);
        vector_push(&boundaries, line->end);
    }
    vector_sort(&boundaries, compare_addresses);
    size_t kept = 0;
    vector_foreach (boundary, &boundaries) {
        if (kept == 0 || boundaries.items[kept - 1] != *boundary)
            boundaries.items[kept++] = *boundary;
    }
    boundaries.count = kept;
    return boundaries;
}

struct piece {
    const struct symbol *owner;
    size_t skip_to; /* of an owned piece: all before this one are owned too */
};

static size_t first_free_piece(struct piece *pieces, size_t index)
{
    while (pieces[index].owner) {
        const struct piece *next = &pieces[pieces[index].skip_to];
        if (next->owner)
            pieces[index].skip_to = next->skip_to;
        index = pieces[index].skip_to;
    }
    return index;
}

/* The lines claim free pieces, last line first, so that no piece is written twice. */
static void add_visible_parts(const symbol_vector *lines, struct symbol_table *table)
{
    AUTO_VECTOR address_vector boundaries = boundaries_of(lines);
    if (!boundaries.items)
        return;
    AUTO_FREE struct piece *pieces = NEW_ARRAY(struct piece, boundaries.count);
    for (size_t i = lines->count; i-- > 0;) {
        const struct symbol *line = &lines->items[i];
        const uint64_t *start = bsearch(&line->start, boundaries.items, boundaries.count,
                                        sizeof *start, compare_addresses);
        for (size_t piece = first_free_piece(pieces, (size_t)(start - boundaries.items));
             boundaries.items[piece] < line->end; piece = first_free_piece(pieces, piece))
            pieces[piece] = (struct piece){.owner = line, .skip_to = piece + 1};
    }
    for (size_t i = 0; i + 1 < boundaries.count; i++) {
        if (!pieces[i].owner)
            continue;
        if (i == 0 || pieces[i].owner != pieces[i - 1].owner)
            vector_push(&table->symbols, (struct symbol){.start = boundaries.items[i],
                                                         .name = pieces[i].owner->name});
        vector_last(&table->symbols).end = boundaries.items[i + 1];
    }
}

void perf_map_read(const char *path, struct symbol_table *table)
{
    CLEANUP(contents_deinit) struct contents contents = {0};
    error_destroy(contents_map(path, &contents));
    struct slice text = contents.bytes;
    slice_take_prefix(&text, UTF8_BYTE_ORDER_MARK);

    AUTO_VECTOR symbol_vector lines = {0};
    for (struct slice line; slice_take_line(&text, &line);) {
        struct symbol symbol = {0};
        if (parse_line(line, &table->names, &symbol))
            vector_push(&lines, symbol);
    }
    add_visible_parts(&lines, table);
}
