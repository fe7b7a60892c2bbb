#include "formats/memory_map.h"

#include <limits.h>

#include "base/brackets.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "profile/space_history.h"

typedef VECTOR(struct mapping_description) description_vector;

struct variable {
    struct slice name;
    struct slice value;
};

struct map_parser {
    description_vector ranges;
    struct variable variable; /* the latest `build=PATH` */
    struct arena paths;
};

/* Some logs put "... file.cc:123] " before each line. */
static struct slice without_log_prefix(struct slice line)
{
    const char *bracket = slice_find(line, "] ");
    if (!bracket || bracket == line.data || !is_digit(bracket[-1]))
        return line;
    const char *digits = bracket - 1;
    while (digits > line.data && is_digit(*digits))
        digits--;
    return *digits == ':' ? slice_between(bracket + 2, slice_end(line)) : line;
}

static bool is_permissions(struct slice word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!word.data[i] || !strchr("-rwxps", word.data[i]))
            return false;
    }
    return word.size >= 3 && word.size <= 4;
}

/* The kernel's form: "offset device inode path". */
static bool parse_kernel_fields(struct slice rest, struct mapping_description *range)
{
    struct slice offset;
    struct slice device;
    struct slice inode;
    if (!slice_take_word(&rest, &offset) || !slice_take_word(&rest, &device) ||
        !slice_take_word(&rest, &inode) || !slice_find(device, ":") ||
        !slice_to_decimal(inode, &range->inode) || !slice_to_hex(offset, &range->file_offset))
        return false;
    range->path = slice_trim(rest);
    return true;
}

static bool is_build_id(struct slice word)
{
    AUTO_FREE char *digits = slice_copy(word);
    return word.size >= 8 && strspn(digits, "0123456789abcdefABCDEF") == word.size;
}

/* The short form: "path [(@offset)] [build id]". */
static void parse_short_fields(struct slice rest, struct mapping_description *range)
{
    rest = slice_trim(rest);
    const char *blank = rest.size ? memrchr(rest.data, ' ', rest.size) : NULL;
    if (blank && is_build_id(slice_between(blank + 1, slice_end(rest)))) {
        range->build_id = slice_between(blank + 1, slice_end(rest));
        rest = slice_between(rest.data, blank);
    }
    const char *marker = slice_find(rest, " (@");
    if (marker) {
        struct slice offset = slice_between(marker + strlen(" (@"), slice_end(rest));
        slice_take_hex(&offset, &range->file_offset);
        rest = slice_between(rest.data, marker);
    }
    range->path = slice_trim(rest);
}

static struct slice expand_variable(struct map_parser *parser, struct slice path)
{
    struct slice name = parser->variable.name;
    struct slice rest = slice_skip(path, 1 + name.size);
    if (!name.size || !slice_starts_with(path, "$") ||
        !slices_equal(slice_head(slice_skip(path, 1), name.size), name) ||
        (rest.size && is_identifier_byte(*rest.data)))
        return path;
    return slice_of(arena_format(&parser->paths, "%.*s%.*s", SLICE_PRINTF(parser->variable.value),
                                 SLICE_PRINTF(rest)));
}

static void parse_line(struct map_parser *parser, struct slice line)
{
    struct mapping_description range = {0};
    struct slice rest = slice_trim(without_log_prefix(line));
    struct slice definition = rest;
    if (!slice_take_hex(&rest, &range.start) || !slice_take_prefix(&rest, "-") ||
        !slice_take_hex(&rest, &range.end)) {
        if (slice_find(definition, "=")) {
            slice_take_field(&definition, '=', &parser->variable.name);
            parser->variable.value = slice_head(definition, PATH_MAX);
        }
        return;
    }
    slice_take_prefix(&rest, ":");
    struct slice after_word = rest;
    struct slice word;
    if (slice_take_word(&after_word, &word) && is_permissions(word)) {
        if (!slice_find(word, "x"))
            return;
        rest = after_word;
    }
    if (!parse_kernel_fields(rest, &range))
        parse_short_fields(rest, &range);
    range.path = expand_variable(parser, range.path);
    vector_push(&parser->ranges, range);
}

static bool may_be_huge_pages(const struct mapping_description *range)
{
    return range->path.size == 0 || slice_starts_with(range->path, "/anon_hugepage");
}

/* Whether both map the same file, with the same distance between addresses and offsets. */
static bool continues(const struct mapping_description *range,
                      const struct mapping_description *next)
{
    return range->path.size && slices_equal(range->path, next->path) &&
           next->file_offset == range->file_offset + (next->start - range->start);
}

/* Extends `range` over `next` if both map one file, and returns whether it did. Code that was moved
 * onto huge pages is listed as anonymous memory, yet still belongs to its file. Such a range is
 * recognised if it lies between two mappings of the file, if it precedes a mapping whose file
 * offset leaves room for it, or if it follows one and is named /anon_hugepage. */
static bool absorb(struct mapping_description *range, const struct mapping_description *next,
                   const struct mapping_description *after_next)
{
    if (range->end != next->start)
        return false;
    uint64_t size = range->end - range->start;
    if (may_be_huge_pages(range) && slice_starts_with(next->path, "/") &&
        next->file_offset >= size) {
        uint64_t start = range->start;
        *range = *next;
        range->start = start;
        range->file_offset -= size;
        return true;
    }
    bool fills_gap = may_be_huge_pages(next) && after_next && next->end == after_next->start &&
                     continues(range, after_next);
    bool is_tail = range->path.size && slice_starts_with(next->path, "/anon_hugepage");
    if (!continues(range, next) && !fills_gap && !is_tail)
        return false;
    range->end = next->end;
    return true;
}

static void map_placeholder(struct reading *reading, struct address_space *space)
{
    struct module program = {.kind = MODULE_FILE, .offsets = OFFSETS_ELF_ADDRESSES};
    uint32_t module = builder_intern_module(reading->builder, &program);
    reading->input->main_module = module;
    address_space_map(space, (struct mapping){.end = UINT64_MAX, .module = module});
}

static void map_parser_deinit(struct map_parser *parser)
{
    vector_deinit(&parser->ranges);
    arena_deinit(&parser->paths);
}

void memory_map_read(struct reading *reading, struct slice text, struct address_space *space)
{
    CLEANUP(map_parser_deinit) struct map_parser parser = {0};
    for (struct slice line; slice_take_line(&text, &line);)
        parse_line(&parser, line);

    const struct mapping_description *ranges = parser.ranges.items;
    size_t count = parser.ranges.count;
    /* A space_history is used only for speed: inserting unsorted ranges straight into `space` would
     * take quadratic time. */
    CLEANUP(space_history_deinit) struct space_history history;
    space_history_init(&history);
    uint32_t latest = 0;
    for (size_t next = 0; next < count;) {
        struct mapping_description range = ranges[next++];
        while (next < count &&
               absorb(&range, &ranges[next], next + 1 < count ? &ranges[next + 1] : NULL))
            next++;
        latest =
            space_history_map(&history, latest, builder_intern_mapping(reading->builder, &range));
    }
    *space = space_history_flatten(&history, latest);
    if (space->mappings.count == 0)
        map_placeholder(reading, space);
}
