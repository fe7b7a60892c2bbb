#include "resolve/locations/locations.h"

#include "base/memory.h"
#include "base/path.h"
#include "resolve/locations/preload.h"
#include "resolve/modules/kernel_symbols.h"
#include "symbolize/code/call_site.h"
#include "symbolize/symbols/perf_map.h"

struct locations *locations_create(struct recording *recording,
                                   const struct symbol_settings *settings)
{
    struct locations *locations = NEW(struct locations);
    locations->recording = recording;
    locations->settings = settings;
    locations->files = module_files_create(recording, settings);
    return locations;
}

void locations_destroy(struct locations *locations)
{
    if (!locations)
        return;
    vector_foreach (table, &locations->runtime_tables) {
        symbol_table_deinit(&(*table)->table);
        free(*table);
    }
    vector_deinit(&locations->runtime_tables);
    key_pool_deinit(&locations->runtime_keys);
    vector_deinit(&locations->by_location);

    module_files_destroy(locations->files);
    free(locations);
}

static void read_perf_map(const struct locations *locations, const struct input *input,
                          uint32_t pid, struct runtime_symbols *symbols)
{
    AUTO_FREE char *path = perf_map_find(locations->recording, input, pid);
    if (path) {
        perf_map_read(path, &symbols->table);
        symbols->path = arena_copy(&symbols->table.names, slice_of(path));
    }
}

/* The recordings of one boot share a table, which is large and slow to get. */
static void read_kernel_symbols(const struct locations *locations, const struct input *input,
                                struct runtime_symbols *symbols)
{
    symbols->identity = kernel_identity(locations->recording, input);
    for (size_t i = 0; i < locations->runtime_tables.count && !symbols->twin; i++) {
        if (locations->runtime_tables.items[i]->identity == symbols->identity)
            symbols->twin = locations->runtime_tables.items[i];
    }
    if (!symbols->twin)
        kernel_symbols_read(locations->recording, input, locations->settings, symbols);
}

/* NULL unless the module is the kernel or generated code. */
static const struct runtime_symbols *runtime_symbols_of(struct locations *locations, uint32_t id)
{
    const struct module *module = recording_module(locations->recording, id);
    const struct input *input = recording_owner_of_module(locations->recording, id);
    if ((module->kind != MODULE_KERNEL && module->kind != MODULE_ANONYMOUS) || !input ||
        module->offsets != OFFSETS_RUNTIME_ADDRESSES ||
        locations->settings->symbolize == SYMBOLIZE_NONE)
        return NULL;

    struct runtime_key key = {input->serial, module->kind == MODULE_KERNEL ? NO_ID : module->pid};
    uint32_t index = key_pool_intern(&locations->runtime_keys, &key);
    if (index == locations->runtime_tables.count) {
        struct runtime_symbols *symbols = NEW(struct runtime_symbols);
        if (module->kind == MODULE_KERNEL)
            read_kernel_symbols(locations, input, symbols);
        else
            read_perf_map(locations, input, module->pid, symbols);
        vector_push(&locations->runtime_tables, symbols);
    }
    const struct runtime_symbols *symbols = locations->runtime_tables.items[index];
    return symbols->twin ? symbols->twin : symbols;
}

static enum leaf_class class_of_unnamed(struct locations *locations, uint32_t module)
{
    switch (recording_module(locations->recording, module)->kind) {
    case MODULE_ANONYMOUS:
        return LEAF_GENERATED;
    case MODULE_UNMAPPED:
        return LEAF_UNMAPPED;
    default:
        return locations_name_source(locations, module).path ? LEAF_NO_SYMBOL : LEAF_MISSING_BINARY;
    }
}

/* A rounded address in the padding between functions belongs to the one before. */
static const struct symbol *function_before_padding(struct binary *binary, uint64_t address)
{
    enum { WIDEST_PADDING = 16 };
    const struct symbol *symbol = NULL;
    for (uint64_t back = 1; !symbol && back <= MIN(address, WIDEST_PADDING); back++)
        symbol = binary_function_at(binary, address - back);
    return symbol;
}

/* A rounded return address may even lie in the function before its own. Gives an address in the
 * call that it stands for: not that to mcount, which goes through the PLT or the GOT. */
static uint64_t call_near(struct binary *binary, uint64_t rounded)
{
    enum { ROUNDING = 16 };
    uint64_t last_indirect = rounded;
    for (uint64_t address = rounded; address < rounded + ROUNDING; address++) {
        uint64_t target = 0;
        enum call_kind kind = call_before(binary, address, &target);
        const struct symbol *callee =
            kind == CALL_DIRECT ? binary_function_at(binary, target) : NULL;
        if (callee && callee->start == target && callee->name && !strstr(callee->name, "mcount"))
            return address - 1;
        last_indirect = kind == CALL_INDIRECT ? address - 1 : last_indirect;
    }
    return last_indirect;
}

static struct location_symbol look_up(struct locations *locations, const struct location *location)
{
    struct location_symbol place = {0};
    const struct runtime_symbols *runtime = runtime_symbols_of(locations, location->module);
    if (runtime)
        place.symbol = symbol_table_find(&runtime->table, location->offset);
    else
        place.binary = module_files_locate(locations->files, location, &place.address);
    if (place.binary && location->flags == (LOCATION_APPROXIMATE | LOCATION_RETURN))
        place.address = call_near(place.binary, place.address);
    if (place.binary)
        place.symbol = binary_function_at(place.binary, place.address);
    if (place.binary && !place.symbol && (location->flags & LOCATION_APPROXIMATE)) {
        place.symbol = function_before_padding(place.binary, place.address);
        place.address = place.symbol ? place.symbol->end - 1 : place.address;
    }
    place.name = place.symbol ? place.symbol->name : NULL;
    place.leaf_class = place.name ? LEAF_NAMED : class_of_unnamed(locations, location->module);
    return place;
}

static struct location_symbol resolve(struct locations *locations, const struct location *location)
{
    const struct recording *recording = locations->recording;
    struct given_frames given = recording_given_frames(recording, location->given_frames);
    if (given.count == 0 || locations->settings->symbolize == SYMBOLIZE_FORCE) {
        struct location_symbol place = look_up(locations, location);
        if (given.count == 0 || place.name)
            return place;
    }
    uint32_t outermost = given.items[given.count - 1].function;
    return (struct location_symbol){
        .name = recording_string(recording, recording->given_functions.items[outermost].name),
        .leaf_class = LEAF_NAMED,
        .uses_given_frames = true,
    };
}

void locations_update(struct locations *locations)
{
    locations_preload(locations);
    const struct recording *recording = locations->recording;
    for (size_t id = locations->by_location.count; id < recording->locations.count; id++)
        vector_push(&locations->by_location, resolve(locations, &recording->locations.items[id]));
}

struct name_source locations_name_source(struct locations *locations, uint32_t module)
{
    const struct runtime_symbols *runtime = runtime_symbols_of(locations, module);
    if (runtime)
        return (struct name_source){.path = runtime->path, .refusal = runtime->refusal};
    struct module_file file = module_files_get(locations->files, module);
    return (struct name_source){
        .binary = file.binary,
        .path = file.binary ? binary_path(file.binary) : NULL,
        .refusal = file.refusal,
    };
}

const char *locations_module_name(struct locations *locations, uint32_t id)
{
    const struct module *module = recording_module(locations->recording, id);
    const char *path = recording_string(locations->recording, module->path);
    switch (module->kind) {
    case MODULE_KERNEL:
        return "[kernel]";
    case MODULE_VDSO:
        return "[vdso]";
    case MODULE_ANONYMOUS:
        return "[anon]";
    case MODULE_UNMAPPED:
        return "[unmapped]";
    default:
        if (!path[0] && module->kind == MODULE_FILE)
            path = locations_name_source(locations, id).path;
        return path ? path_base_name(path) : "";
    }
}

uint64_t locations_address(struct locations *locations, uint32_t location)
{
    const struct location_symbol *place = locations_symbol(locations, location);
    return place->binary ? place->address : recording_address(locations->recording, location);
}
