#include "analysis/assembly.h"

#include "analysis/line_costs.h"
#include "base/bisect.h"
#include "base/interrupt.h"
#include "base/memory.h"

struct site {
    uint32_t range; /* plus one; 0 if the location is not listed */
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

/* A profile that brings its own names has not had its binary looked up yet. */
static struct site locate(struct assembly *assembly, struct places *places, uint32_t location)
{
    struct place place = *place_of(places, location);
    if (!place.binary) {
        place.binary = module_files_locate(
            places->files, recording_location(places->recording, location), &place.address);
        place.symbol = place.binary ? binary_function_at(place.binary, place.address) : NULL;
    }
    if (!place.symbol)
        return (struct site){0};
    return (struct site){1 + intern_range(assembly, place.binary, place.symbol), place.address};
}

/* Adds f.cold and the like, even where no sample fell. */
static void add_fragments(struct assembly *assembly, const struct graph *graph,
                          struct code_piece piece)
{
    const struct view *view = graph->view;
    const struct function *function = view_function_of_group(view, piece.vertex);
    struct slice stem = blob_pool_get(&view->frames->functions.strings, function->mangled);
    struct code_range range = assembly->ranges.items[piece.range];
    /* With a qualifier, the name alone does not say which function a symbol belongs to. */
    if (piece.is_inlined || function->qualifier)
        return;
    vector_foreach (symbol, &binary_symbols(range.binary)->symbols) {
        if (symbol->name && strncmp(symbol->name, stem.data, stem.size) == 0 &&
            string_starts_with(symbol->name + stem.size, ".cold") && symbol->is_local &&
            (!range.symbol->file || !symbol->file ||
             strings_equal(symbol->file, range.symbol->file))) {
            piece.range = intern_range(assembly, range.binary, symbol);
            key_pool_intern(&assembly->pieces, &piece);
        }
    }
}

/* Fills `sites`, by location. */
static struct error *find_pieces(struct assembly *assembly, const struct graph *graph,
                                 const id_vector *vertices, struct site *sites)
{
    const struct view *view = graph->view;
    AUTO_FREE bool *is_listed = graph_mark_vertices(graph, vertices);
    AUTO_FREE struct step *steps = NEW_ARRAY(struct step, view->steps.count);
    for (uint32_t i = 0; i < view->steps.count; i++)
        steps[i].node = i;
    AUTO_FREE struct cost *by_step = NULL;
    TRY(graph_costs_by_key(graph, steps, view->steps.count, &by_step));

    for (uint32_t i = 0; i < view->frames->all.count; i++) {
        const struct frame *frame = &view->frames->all.items[i];
        uint32_t vertex = view->steps.items[i].node;
        if (!is_listed[vertex] || !(by_step[i].flat || by_step[i].cum || view->uses_arcs))
            continue;
        struct site site = locate(assembly, view->frames->places, frame->location);
        bool is_inlined = view_outermost_node(view, frame->location) != vertex;
        if (site.range)
            key_pool_intern(&assembly->pieces,
                            (&(struct code_piece){vertex, site.range - 1, is_inlined}));
        /* Repair knows the caller, and not the place of its call. */
        if (!(recording_location(view->recording, frame->location)->flags & LOCATION_RESTORED))
            sites[frame->location] = site;
    }
    for (size_t i = 0, count = assembly->pieces.count; i < count; i++)
        add_fragments(assembly, graph, assembly->pieces.items[i]);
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
    assembly->sources = NEW_ARRAY(struct source_chain, assembly->instructions.count);
    vector_foreach (range, &assembly->ranges) {
        AUTO_FREE uint64_t *addresses = NEW_ARRAY(uint64_t, range->count);
        for (uint32_t i = 0; i < range->count; i++)
            addresses[i] = assembly->instructions.items[range->first + i].address;
        binary_source_frames(range->binary, addresses, range->count, SOURCE_LINES,
                             assembly->sources + range->first);
    }
    return interrupt_check();
}

static bool starts_by(const void *instruction, const void *address)
{
    return ((const struct instruction *)instruction)->address <= *(const uint64_t *)address;
}

/* The last that starts at or before the address. */
static uint32_t instruction_at(const struct assembly *assembly, struct site site)
{
    const struct code_range *range = &assembly->ranges.items[site.range - 1];
    const struct instruction *second = assembly->instructions.items + range->first + 1;
    return range->first + (uint32_t)count_preceding(second, range->count - 1, sizeof *second,
                                                    starts_by, &site.address);
}

struct error *assembly_init(struct assembly *assembly, const struct graph *graph,
                            const id_vector *vertices, bool intel_syntax)
{
    const struct view *view = graph->view;
    AUTO_FREE struct site *sites = NEW_ARRAY(struct site, frames_location_count(view->frames));
    TRY(find_pieces(assembly, graph, vertices, sites));
    TRY(decode_ranges(assembly, intel_syntax));

    uint32_t elsewhere = (uint32_t)assembly->instructions.count;
    AUTO_FREE struct step *steps = NEW_ARRAY(struct step, view->steps.count);
    for (uint32_t i = 0; i < view->steps.count; i++) {
        const struct frame *frame = view_frame_of_step(view, i);
        bool is_listed = frame && sites[frame->location].range;
        steps[i].node = is_listed ? instruction_at(assembly, sites[frame->location]) : elsewhere;
    }
    return graph_costs_by_key(graph, steps, (size_t)elsewhere + 1, &assembly->costs);
}

void assembly_deinit(struct assembly *assembly)
{
    key_pool_deinit(&assembly->range_keys);
    vector_deinit(&assembly->ranges);
    key_pool_deinit(&assembly->pieces);
    vector_deinit(&assembly->instructions);
    free(assembly->sources);
    free(assembly->costs);
    arena_deinit(&assembly->text);
}

static char *name_in_form(const char *symbol, enum name_form form)
{
    struct demangled demangled = demangle(symbol, false);
    CLEANUP(name_forms_deinit) struct name_forms names = {0};
    name_forms_derive(buffer_text(&demangled.name), &names);
    buffer_deinit(&demangled.name);
    return buffer_release(&names.forms[form]);
}

char *short_name_of_symbol(const char *symbol)
{
    return name_in_form(symbol, NAME_BARE);
}

bool assembly_piece_has(const struct assembly *assembly, const struct graph *graph,
                        const struct code_piece *piece, uint32_t instruction)
{
    struct source_chain chain = assembly->sources[instruction];
    if (!piece->is_inlined || chain.count == 0)
        return true;
    const struct view *view = graph->view;
    const struct function_group *group = &view->naming.groups.items[piece->vertex];
    const char *mangled =
        frames_string(view->frames, view_function_of_group(view, piece->vertex)->mangled);
    enum name_form shortest = view->naming.merges ? NAME_GENERIC : NAME_FULL;
    for (size_t i = 0; i + 1 < chain.count; i++) {
        const char *name = chain.frames[i].name;
        if (string_starts_with(name, mangled) && strchr(".", name[strlen(mangled)]))
            return true;
        /* Constructors have several symbols, and a merged function has many. */
        for (enum name_form form = shortest; name[0] == '_' && form <= NAME_FULL; form++) {
            AUTO_FREE char *spelling = name_in_form(name, form);
            if (strings_equal(spelling, group->full_name))
                return true;
        }
    }
    return false;
}
