#include "profile/recording.h"

#include "base/memory.h"

struct recording *recording_create(void)
{
    struct recording *recording = NEW(struct recording);
    key_pool_intern(&recording->module_keys, &(struct module_key){.kind = MODULE_NONE});
    vector_push(&recording->modules,
                (struct module){.kind = MODULE_NONE, .offsets = OFFSETS_MEANINGLESS});
    return recording;
}

/* The recording owns its inputs. They are const only so that nothing else changes them. */
static void drop_inputs_after(struct recording *recording, size_t kept)
{
    while (recording->inputs.count > kept)
        input_destroy((struct input *)recording->inputs.items[--recording->inputs.count]);
}

void recording_destroy(struct recording *recording)
{
    if (!recording)
        return;
    drop_inputs_after(recording, 0);
    vector_deinit(&recording->inputs);
    string_vector_deinit(&recording->binaries);
    string_vector_deinit(&recording->perf_maps);
    blob_pool_deinit(&recording->strings);
    key_pool_deinit(&recording->module_keys);
    vector_deinit(&recording->modules);
    key_pool_deinit(&recording->given_functions);
    blob_pool_deinit(&recording->given_frames);
    key_pool_deinit(&recording->locations);
    blob_pool_deinit(&recording->stacks);
    blob_pool_deinit(&recording->label_sets);
    free(recording);
}

struct recording_mark recording_mark(const struct recording *recording)
{
    return (struct recording_mark){
        .strings = blob_pool_count(&recording->strings),
        .modules = recording->modules.count,
        .given_functions = recording->given_functions.count,
        .given_frames = blob_pool_count(&recording->given_frames),
        .locations = recording->locations.count,
        .stacks = blob_pool_count(&recording->stacks),
        .label_sets = blob_pool_count(&recording->label_sets),
        .inputs = recording->inputs.count,
        .binaries = recording->binaries.count,
        .perf_maps = recording->perf_maps.count,
    };
}

static void drop_strings_after(string_vector *strings, size_t kept)
{
    while (strings->count > kept)
        free(strings->items[--strings->count]);
}

void recording_roll_back(struct recording *recording, struct recording_mark mark)
{
    drop_inputs_after(recording, mark.inputs);
    blob_pool_truncate(&recording->strings, mark.strings);
    key_pool_truncate(&recording->module_keys, mark.modules);
    recording->modules.count = mark.modules;
    key_pool_truncate(&recording->given_functions, mark.given_functions);
    blob_pool_truncate(&recording->given_frames, mark.given_frames);
    key_pool_truncate(&recording->locations, mark.locations);
    blob_pool_truncate(&recording->stacks, mark.stacks);
    blob_pool_truncate(&recording->label_sets, mark.label_sets);
    drop_strings_after(&recording->binaries, mark.binaries);
    drop_strings_after(&recording->perf_maps, mark.perf_maps);
}

const struct input *recording_owner_of_module(const struct recording *recording, uint32_t module)
{
    uint32_t serial = recording->module_keys.items[module].owner;
    return serial ? recording->inputs.items[serial - 1] : NULL;
}

const struct module *recording_module_in(const struct recording *recording, struct id_list inputs,
                                         uint32_t id)
{
    bool is_shared = id && !recording_owner_of_module(recording, id);
    for (size_t i = 0; is_shared && i < inputs.count; i++) {
        const struct module *seen = input_module(recording->inputs.items[inputs.items[i]], id);
        if (seen)
            return seen;
    }
    return recording_module(recording, id);
}

size_t recording_count_frames(const struct recording *recording, struct id_list stack)
{
    size_t frames = 0;
    for (size_t i = 0; i < stack.count; i++) {
        uint32_t given = recording_location(recording, stack.items[i])->given_frames;
        frames += MAX(recording_given_frames(recording, given).count, 1);
    }
    return frames;
}

uint64_t location_address(const struct location *location, const struct module *module)
{
    bool is_relative = module->offsets == OFFSETS_IN_FILE && location->offset;
    return is_relative ? location->offset - module->file_offset + module->start : location->offset;
}

uint64_t recording_address(const struct recording *recording, uint32_t id)
{
    const struct location *location = recording_location(recording, id);
    return location_address(location, recording_module(recording, location->module));
}
