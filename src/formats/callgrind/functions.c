#include "formats/callgrind/functions.h"

/* The definitions of one name: in one object, or in any. */
struct namesakes {
    uint32_t chief;  /* the mention that stands for those that are not told apart */
    uint32_t called; /* how many of them are called */
};

struct namesake_index {
    KEY_POOL(struct mention) keys; /* with NO_ID for whatever does not matter */
    VECTOR(struct namesakes) groups;
};

static void namesake_index_deinit(struct namesake_index *index)
{
    key_pool_deinit(&index->keys);
    vector_deinit(&index->groups);
}

uint32_t mentions_add(struct mentions *mentions, struct mention mention, unsigned flags)
{
    uint32_t id = key_pool_intern(&mentions->keys, &mention);
    vector_extend(&mentions->meanings, mentions->keys.count);
    mentions->meanings.items[id].flags |= flags;
    return id;
}

static bool is_called_definition(const struct mentions *mentions, uint32_t id)
{
    unsigned flags = mentions->meanings.items[id].flags;
    return (flags & MENTION_DEFINES) && (flags & MENTION_CALLS);
}

static void add_namesake(struct namesake_index *index, const struct mentions *mentions, uint32_t id,
                         uint32_t object)
{
    struct mention key = {mentions->keys.items[id].name, object, NO_ID};
    uint32_t group = key_pool_intern(&index->keys, &key);
    if (group == index->groups.count)
        vector_push(&index->groups, (struct namesakes){.chief = id});
    if (is_called_definition(mentions, id) && index->groups.items[group].called++ == 0)
        index->groups.items[group].chief = id;
}

static const struct namesakes *find_namesakes(const struct namesake_index *index, uint32_t name,
                                              uint32_t object)
{
    struct mention key = {name, object, NO_ID};
    uint32_t group = key_pool_find(&index->keys, &key);
    return group < index->groups.count ? &index->groups.items[group] : NULL;
}

/* The mention that defines what mention `id` means; `id` itself if there is none. */
static uint32_t find_definition(const struct namesake_index *index, const struct mentions *mentions,
                                uint32_t id)
{
    if (is_called_definition(mentions, id))
        return id;
    const struct mention *mention = &mentions->keys.items[id];
    const struct namesakes *namesakes = find_namesakes(index, mention->name, mention->object);
    if (!namesakes && !(mentions->meanings.items[id].flags & MENTION_STATES_OBJECT))
        namesakes = find_namesakes(index, mention->name, NO_ID);
    return namesakes ? namesakes->chief : id;
}

static uint32_t intern_object(struct reading *reading, uint32_t object, enum offset_kind offsets)
{
    if (object == 0)
        return 0;
    struct module module = {.kind = MODULE_FILE, .offsets = offsets, .path = object};
    return recording_intern_module(reading->recording, reading->input, &module);
}

void mentions_resolve(struct mentions *mentions, struct reading *reading, enum offset_kind offsets)
{
    CLEANUP(namesake_index_deinit) struct namesake_index index = {0};
    for (uint32_t id = 0; id < mentions->keys.count; id++) {
        if (mentions->meanings.items[id].flags & MENTION_DEFINES) {
            add_namesake(&index, mentions, id, mentions->keys.items[id].object);
            add_namesake(&index, mentions, id, NO_ID);
        }
    }
    uint32_t main_name = recording_intern_text(reading->recording, "main");
    for (uint32_t id = 0; id < mentions->keys.count; id++) {
        struct mention definition = mentions->keys.items[find_definition(&index, mentions, id)];
        const struct namesakes *namesakes =
            find_namesakes(&index, definition.name, definition.object);
        struct given_function function = {
            .name = definition.name,
            .file = definition.file,
            .flags = namesakes && namesakes->called > 1 ? GIVEN_IS_LOCAL : 0,
        };
        struct mention_meaning *meaning = &mentions->meanings.items[id];
        meaning->function = recording_intern_given_function(reading->recording, function);
        meaning->module = intern_object(reading, definition.object, offsets);
        if (definition.name == main_name)
            reading->input->main_module = meaning->module;
    }
}

void mentions_deinit(struct mentions *mentions)
{
    key_pool_deinit(&mentions->keys);
    vector_deinit(&mentions->meanings);
}
