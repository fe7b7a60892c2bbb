#include "formats/callgrind/functions.h"

/* The "fn=" references that share a name, either within one object or across all objects. */
struct definitions {
    uint32_t fallback; /* the definition to use when a reference's file does not pick one */
    uint32_t called;   /* how many of them are called */
    uint32_t roots;
    uint32_t in_c_files; /* how many are in a file of C or C++ that is no header */

    /* Sums over the references that mean one of them. */
    double received;
    double spent_by_called;
    double spent_by_uncalled;
};

struct definition_index {
    /* `file` is always NO_ID, and so is `object` in the key for all objects. */
    KEY_POOL(struct reference) keys;
    VECTOR(struct definitions) groups;
};

static void definition_index_deinit(struct definition_index *index)
{
    key_pool_deinit(&index->keys);
    vector_deinit(&index->groups);
}

uint32_t references_add(struct references *references, struct reference reference, unsigned flags)
{
    uint32_t id = key_pool_intern(&references->keys, &reference);
    vector_extend(&references->targets, references->keys.count);
    references->targets.items[id].flags |= flags;
    return id;
}

static bool is_called_definition(const struct references *references, uint32_t id)
{
    unsigned flags = references->targets.items[id].flags;
    return (flags & REFERENCE_DEFINES) && (flags & REFERENCE_CALLS);
}

static void add_definition(struct definition_index *index, const struct references *references,
                           uint32_t id, uint32_t object)
{
    struct reference key = {references->keys.items[id].name, object, NO_ID};
    uint32_t group = key_pool_intern(&index->keys, &key);
    if (group == index->groups.count)
        vector_push(&index->groups, (struct definitions){.fallback = id});
    if (is_called_definition(references, id) && index->groups.items[group].called++ == 0)
        index->groups.items[group].fallback = id;
}

static struct definitions *definitions_of(const struct definition_index *index, uint32_t name,
                                          uint32_t object)
{
    struct reference key = {name, object, NO_ID};
    uint32_t group = key_pool_find(&index->keys, &key);
    return group < index->groups.count ? &index->groups.items[group] : NULL;
}

/* The definition that reference `id` means; `id` itself if there is none. */
static uint32_t find_definition(const struct definition_index *index,
                                const struct references *references, uint32_t id)
{
    if (is_called_definition(references, id) ||
        references->targets.items[id].flags & REFERENCE_IS_ROOT)
        return id;
    const struct reference *reference = &references->keys.items[id];
    const struct definitions *definitions =
        definitions_of(index, reference->name, reference->object);
    if (!definitions && !(references->targets.items[id].flags & REFERENCE_STATES_OBJECT))
        definitions = definitions_of(index, reference->name, NO_ID);
    return definitions ? definitions->fallback : id;
}

static struct definitions *namesakes_of(const struct definition_index *index,
                                        const struct references *references, uint32_t id)
{
    const struct reference *reference = &references->keys.items[id];
    return definitions_of(index, reference->name, reference->object);
}

/* A definition that nothing calls with its file is either more code of a namesake, or a root. The
 * calls to the name pay for it in the first case, and not in the second. Some producers' figures do
 * not quite add up, so the nearer of the two wins. */
static bool uncalled_are_roots(const struct definitions *definitions)
{
    if (definitions->called == 0 && definitions->received != 0)
        return false; /* The files do not say which of them is the one that is called. */
    double paid = definitions->received - definitions->spent_by_called;
    return definitions->spent_by_uncalled > 0 && paid < definitions->spent_by_uncalled / 2;
}

static bool is_c_file(const struct recording *recording, uint32_t path)
{
    static const char *const extensions[] = {".c", ".cc", ".cpp", ".cxx", NULL};
    const char *dot = strrchr(recording_string(recording, path), '.');
    return dot && slice_is_any_of(slice_of(dot), extensions);
}

/* Without any calls, as from cachegrind, the files are the only evidence. Inlined code comes from
 * headers, so a name in two files that are compiled apart is that of two functions. */
static void find_roots(const struct definition_index *index, struct references *references,
                       const struct recording *recording)
{
    bool has_calls = false;
    for (uint32_t id = 0; id < references->keys.count; id++) {
        const struct reference_target *target = &references->targets.items[id];
        struct definitions *namesakes =
            namesakes_of(index, references, find_definition(index, references, id));
        has_calls |= (target->flags & REFERENCE_CALLS) != 0;
        if (!namesakes)
            continue;
        namesakes->in_c_files += is_c_file(recording, references->keys.items[id].file);
        namesakes->received += target->received;
        if (is_called_definition(references, id))
            namesakes->spent_by_called += target->spent;
        else
            namesakes->spent_by_uncalled += target->spent;
    }
    for (uint32_t id = 0; id < references->keys.count; id++) {
        struct reference_target *target = &references->targets.items[id];
        struct definitions *namesakes = namesakes_of(index, references, id);
        if (target->flags & REFERENCE_CALLS)
            continue;
        if (has_calls ? uncalled_are_roots(namesakes) : namesakes->in_c_files > 1) {
            target->flags |= REFERENCE_IS_ROOT;
            namesakes->roots++;
        }
    }
}

static uint32_t intern_object(struct reading *reading, uint32_t object, enum offset_kind offsets)
{
    if (object == 0)
        return 0;
    struct module module = {.kind = MODULE_FILE, .offsets = offsets, .path = object};
    return builder_intern_module(reading->builder, &module);
}

void references_resolve(struct references *references, struct reading *reading,
                        enum offset_kind offsets)
{
    CLEANUP(definition_index_deinit) struct definition_index index = {0};
    for (uint32_t id = 0; id < references->keys.count; id++) {
        if (references->targets.items[id].flags & REFERENCE_DEFINES) {
            add_definition(&index, references, id, references->keys.items[id].object);
            add_definition(&index, references, id, NO_ID);
        }
    }
    find_roots(&index, references, reading->recording);
    uint32_t main_name = builder_intern_text(reading->builder, "main");
    for (uint32_t id = 0; id < references->keys.count; id++) {
        struct reference definition =
            references->keys.items[find_definition(&index, references, id)];
        const struct definitions *definitions =
            definitions_of(&index, definition.name, definition.object);
        struct given_function function = {
            .name = definition.name,
            .file = definition.file,
            .flags =
                definitions && definitions->called + definitions->roots > 1 ? GIVEN_IS_LOCAL : 0,
        };
        struct reference_target *target = &references->targets.items[id];
        target->function = builder_intern_given_function(reading->builder, function);
        target->module = intern_object(reading, definition.object, offsets);
        if (definition.name == main_name)
            reading->input->main_module = target->module;
    }
}

void references_deinit(struct references *references)
{
    key_pool_deinit(&references->keys);
    vector_deinit(&references->targets);
}
