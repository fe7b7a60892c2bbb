#include "analysis/assembly.h"

#include "base/bisect.h"
#include "base/interrupt.h"
#include "base/memory.h"

struct code_address {
    uint32_t range; /* an index into the ranges, plus one; 0 if the location is in none */
    uint64_t address;
};

static uint32_t intern_range(struct assembly *assembly, struct binary *binary,
                             const struct symbol *symbol)
{
    struct code_range_key key = {binary, symbol};
    uint32_t id = key_pool_intern(&assembly->range_keys, &key);
    if (id == assembly->ranges.count)
        vector_push(&assembly->ranges, (struct code_range){binary, symbol});
    return id;
}

/* Finds the location's address and the range of its symbol, which is added if it is new. If the
 * profile names its own frames, nothing has looked for the binary yet, so this does. */
static struct code_address locate(struct assembly *assembly, struct resolution *resolution,
                                  uint32_t location)
{
    struct location_symbol found = *resolution_symbol(resolution, location);
    if (!found.binary) {
        found.binary = resolution_locate(resolution, resolution_location(resolution, location),
                                         &found.address);
        found.symbol = found.binary ? binary_function_at(found.binary, found.address) : NULL;
    }
    if (!found.symbol)
        return (struct code_address){0};
    return (struct code_address){1 + intern_range(assembly, found.binary, found.symbol),
                                 found.address};
}

/* Adds the ranges of the function's cold pieces, f.cold and f.cold.N, even where no sample fell. */
static void add_fragments(struct assembly *assembly, const struct graph *graph,
                          struct function_range function_range)
{
    const struct view *view = graph->view;
    const struct function *function = view_function_of_group(view, function_range.node);
    struct slice stem = blob_pool_get(&view->frames->functions.strings, function->mangled);
    struct code_range range = assembly->ranges.items[function_range.range];
    /* With a qualifier, the name alone does not say which function a symbol belongs to. */
    if (function_range.is_inlined || function->qualifier)
        return;
    vector_foreach (symbol, &binary_symbols(range.binary)->symbols) {
        if (symbol->name && strncmp(symbol->name, stem.data, stem.size) == 0 &&
            string_starts_with(symbol->name + stem.size, ".cold") && symbol->is_local &&
            (!range.symbol->file || !symbol->file ||
             strings_equal(symbol->file, range.symbol->file))) {
            function_range.range = intern_range(assembly, range.binary, symbol);
            key_pool_intern(&assembly->function_ranges, &function_range);
        }
    }
}

/* Finds the ranges in which the nodes have code, and fills `addresses`, by location. */
static struct error *find_ranges(struct assembly *assembly, const struct graph *graph,
                                 const id_vector *nodes, struct code_address *addresses)
{
    const struct view *view = graph->view;
    AUTO_FREE bool *is_listed = graph_mark_nodes(graph, nodes);
    AUTO_VECTOR id_vector each_frame = {0};
    for (uint32_t i = 0; i < view->frame_map.count; i++)
        vector_push(&each_frame, i);
    AUTO_FREE struct cost *by_frame = NULL;
    TRY(graph_bucket_costs(graph, (struct buckets){each_frame.items, each_frame.count}, &by_frame));

    for (uint32_t i = 0; i < view->frames->all.count; i++) {
        const struct frame *frame = &view->frames->all.items[i];
        uint32_t node = view->frame_map.items[i].node;
        bool has_run = by_frame[i].flat || by_frame[i].cum || graph->nodes.items[node].is_in_arc;
        if (!is_listed[node] || !has_run)
            continue;
        struct code_address where = locate(assembly, view->resolution, frame->location);
        bool is_inlined = view_outermost_node(view, frame->location) != node;
        if (where.range)
            key_pool_intern(&assembly->function_ranges,
                            (&(struct function_range){node, where.range - 1, is_inlined}));
        /* For a caller that stack repair restored, only the function is known and not the call
         * site, so no instruction gets its cost. */
        if (!(resolution_location(view->resolution, frame->location)->flags & LOCATION_RESTORED))
            addresses[frame->location] = where;
    }
    for (size_t i = 0, count = assembly->function_ranges.count; i < count; i++)
        add_fragments(assembly, graph, assembly->function_ranges.items[i]);
    return NULL;
}

static struct error *decode_ranges(struct assembly *assembly, bool intel_syntax)
{
    vector_foreach (range, &assembly->ranges) {
        struct disassembly job = {range->binary, intel_syntax, &assembly->text,
                                  &assembly->instructions};
        range->first = (uint32_t)assembly->instructions.count;
        TRY(disassemble(&job, range->symbol->start, range->symbol->end));
        range->count = (uint32_t)assembly->instructions.count - range->first;
        TRY(interrupt_check());
    }
    assembly->sources = NEW_ARRAY(struct inline_chain, assembly->instructions.count);
    vector_foreach (range, &assembly->ranges) {
        AUTO_FREE uint64_t *addresses = NEW_ARRAY(uint64_t, range->count);
        for (uint32_t i = 0; i < range->count; i++)
            addresses[i] = assembly->instructions.items[range->first + i].address;
        binary_inline_chains(range->binary, addresses, range->count, SOURCE_LINES,
                             assembly->sources + range->first);
    }
    return interrupt_check();
}

static bool starts_by(const void *instruction, const void *address)
{
    return ((const struct instruction *)instruction)->address <= *(const uint64_t *)address;
}

/* The last instruction that starts at or before the address. */
static uint32_t instruction_at(const struct assembly *assembly, struct code_address where)
{
    const struct code_range *range = &assembly->ranges.items[where.range - 1];
    const struct instruction *second = assembly->instructions.items + range->first + 1;
    return range->first + (uint32_t)count_preceding(second, range->count - 1, sizeof *second,
                                                    starts_by, &where.address);
}

struct error *assembly_init(struct assembly *assembly, const struct graph *graph,
                            const id_vector *nodes, bool intel_syntax)
{
    const struct view *view = graph->view;
    AUTO_FREE struct code_address *addresses =
        NEW_ARRAY(struct code_address, frames_location_count(view->frames));
    TRY(find_ranges(assembly, graph, nodes, addresses));
    TRY(decode_ranges(assembly, intel_syntax));

    uint32_t elsewhere = (uint32_t)assembly->instructions.count;
    AUTO_FREE uint32_t *instruction_of_frame = NEW_ARRAY(uint32_t, view->frame_map.count);
    for (uint32_t i = 0; i < view->frame_map.count; i++) {
        const struct frame *frame = view_real_frame(view, i);
        bool is_listed = frame && addresses[frame->location].range;
        instruction_of_frame[i] =
            is_listed ? instruction_at(assembly, addresses[frame->location]) : elsewhere;
    }
    struct buckets buckets = {instruction_of_frame, (size_t)elsewhere + 1};
    return graph_bucket_costs(graph, buckets, &assembly->costs);
}

void assembly_deinit(struct assembly *assembly)
{
    key_pool_deinit(&assembly->range_keys);
    vector_deinit(&assembly->ranges);
    key_pool_deinit(&assembly->function_ranges);
    vector_deinit(&assembly->instructions);
    free(assembly->sources);
    free(assembly->costs);
    arena_deinit(&assembly->text);
}

/* The caller frees the result. */
static char *name_in_form(const char *symbol, enum name_form form)
{
    struct demangled demangled = demangle(symbol, false);
    CLEANUP(name_forms_deinit) struct name_forms names = {0};
    name_forms_derive(buffer_text(&demangled.name), "", &names);
    buffer_deinit(&demangled.name);
    return buffer_release(&names.forms[form]);
}

char *short_name_of_symbol(const char *symbol)
{
    return name_in_form(symbol, NAME_BARE);
}

bool assembly_range_has(const struct assembly *assembly, const struct graph *graph,
                        const struct function_range *function_range, uint32_t instruction)
{
    struct inline_chain chain = assembly->sources[instruction];
    if (!function_range->is_inlined || chain.count == 0)
        return true;
    const struct view *view = graph->view;
    const struct function_group *group = &view->naming.groups.items[function_range->node];
    const char *mangled =
        frames_string(view->frames, view_function_of_group(view, function_range->node)->mangled);
    enum name_form shortest = view->naming.merges ? NAME_GENERIC : NAME_FULL;
    for (size_t i = 0; i + 1 < chain.count; i++) {
        const char *name = chain.frames[i].name;
        if (string_starts_with(name, mangled) && strchr(".", name[strlen(mangled)]))
            return true;
        /* Compare demangled names too: a constructor has several mangled ones, and so has a node
         * that merges functions. */
        for (enum name_form form = shortest; name[0] == '_' && form <= NAME_FULL; form++) {
            AUTO_FREE char *spelling = name_in_form(name, form);
            if (strings_equal(spelling, group->full_name))
                return true;
        }
    }
    return false;
}
