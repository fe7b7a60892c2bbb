#include "formats/json/samply_symbols.h"

#include "base/memory.h"
#include "base/path.h"

/* The lines and inlined frames in the file are those of just one address in each symbol, and so
 * wrong for the others. Only the symbols' names are taken. */
static void read_symbol_table(struct json *json, id_vector *names)
{
    json_for_items (json) {
        vector_push(names, NO_ID);
        json_for_members (json, key) {
            if (slice_equals(key, "symbol"))
                vector_last(names) = json_index(json);
        }
    }
}

/* Leaves in `symbols->names` indexes into "string_table". */
static void read_library(struct samply_symbols *symbols, struct recording_builder *builder,
                         struct json *json)
{
    struct samply_library library = {0};
    AUTO_VECTOR id_vector names = {0};
    struct json known = {0};
    json_for_members (json, key) {
        if (slice_equals(key, "debug_name"))
            library.debug_name = builder_intern_string(builder, json_string(json));
        else if (slice_equals(key, "code_id"))
            library.build_id = builder_intern_string(builder, json_string(json));
        else if (slice_equals(key, "symbol_table"))
            read_symbol_table(json, &names);
        else if (slice_equals(key, "known_addresses"))
            known = *json;
    }
    json_for_items (&known) {
        uint32_t pair[2] = {NO_ID, NO_ID};
        size_t count = 0;
        json_for_items (&known)
            pair[count++ % 2] = json_index(&known);
        struct samply_address address = {(uint32_t)symbols->libraries.count, pair[0]};
        if (pair[1] < names.count &&
            key_pool_intern(&symbols->addresses, &address) == symbols->names.count)
            vector_push(&symbols->names, names.items[pair[1]]);
    }
    vector_push(&symbols->libraries, library);
}

/* Fails if the file is damaged. */
static bool read_file(struct samply_symbols *symbols, struct recording_builder *builder,
                      struct slice bytes)
{
    CLEANUP(json_text_deinit) struct json_text text = {.bytes = bytes};
    struct json json = json_start(&text);
    AUTO_VECTOR VECTOR(struct slice) strings = {0};
    json_for_members (&json, key) {
        if (slice_equals(key, "string_table")) {
            json_for_items (&json)
                vector_push(&strings, json_string(&json));
        } else if (slice_equals(key, "data")) {
            json_for_items (&json)
                read_library(symbols, builder, &json);
        }
    }
    vector_foreach (name, &symbols->names)
        *name = *name < strings.count ? builder_intern_string(builder, strings.items[*name]) : 0;
    return !text.error && !text.is_cut && strings.count;
}

/* p.json has p.syms.json, and p.json.gz has p.json.syms.json. */
void samply_symbols_read(struct samply_symbols *symbols, struct reading *reading)
{
    const char *name = reading->input->name;
    if (!reading->input->directory)
        return;
    const char *dot = strrchr(path_base_name(name), '.');
    AUTO_FREE char *path = string_format(
        "%.*s.syms.json", SLICE_PRINTF(dot ? slice_between(name, dot) : slice_of(name)));
    CLEANUP(contents_deinit) struct contents contents = {0};
    struct error *absence = contents_map(path, &contents);
    if (!absence && !read_file(symbols, reading->builder, contents.bytes)) {
        reading_remark(reading, "%s is damaged, so its names are left out", path);
        samply_symbols_deinit(symbols);
    }
    error_destroy(absence);
}

uint32_t samply_symbols_library(const struct samply_symbols *symbols,
                                const struct recording *recording,
                                const struct firefox_library *library)
{
    for (uint32_t i = 0; i < symbols->libraries.count; i++) {
        const struct samply_library *known = &symbols->libraries.items[i];
        if (slice_equals(library->debug_name, recording_string(recording, known->debug_name)) &&
            (!known->build_id || !library->build_id.size ||
             slice_equals(library->build_id, recording_string(recording, known->build_id))))
            return i;
    }
    return NO_ID;
}

uint32_t samply_symbols_name(const struct samply_symbols *symbols, struct samply_address address)
{
    uint32_t index = key_pool_find(&symbols->addresses, &address);
    return index == NO_ID ? 0 : symbols->names.items[index];
}

void samply_symbols_deinit(struct samply_symbols *symbols)
{
    vector_deinit(&symbols->libraries);
    key_pool_deinit(&symbols->addresses);
    vector_deinit(&symbols->names);
}
