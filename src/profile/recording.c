#include "profile/recording.h"

#include "base/limits.h"
#include "base/memory.h"

struct recording *recording_create(void)
{
    struct recording *recording = NEW(struct recording);
    key_pool_intern(&recording->module_keys, &(struct module_key){.kind = MODULE_NONE});
    vector_push(&recording->modules,
                (struct module){.kind = MODULE_NONE, .offsets = OFFSETS_MEANINGLESS});
    return recording;
}

void recording_destroy(struct recording *recording)
{
    if (!recording)
        return;
    key_pool_deinit(&recording->locations);
    recording_roll_back(recording, (struct recording_mark){0});
    vector_deinit(&recording->inputs);
    vector_deinit(&recording->binaries);
    vector_deinit(&recording->perf_maps);
    blob_pool_deinit(&recording->strings);
    key_pool_deinit(&recording->module_keys);
    vector_deinit(&recording->modules);
    key_pool_deinit(&recording->given_functions);
    blob_pool_deinit(&recording->given_frames);

    blob_pool_deinit(&recording->stacks);
    blob_pool_deinit(&recording->label_sets);
    vector_deinit(&recording->first_sample_of_stack);
    free(recording);
}

struct input *recording_add_input(struct recording *recording, const char *name)
{
    struct input *input = input_create(name, &recording->first_sample_of_stack);
    input->serial = ++recording->inputs_created;
    vector_push(&recording->inputs, input);
    return input;
}

struct recording_mark recording_mark(const struct recording *recording)
{
    return (struct recording_mark){
        .inputs = recording->inputs.count,
        .locations = recording->locations.count,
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
    while (recording->inputs.count > mark.inputs)
        input_destroy(recording->inputs.items[--recording->inputs.count]);
    /* Other leftovers are harmless, but the function at a location is one that names must differ
     * from. */
    key_pool_truncate(&recording->locations, mark.locations);
    drop_strings_after(&recording->binaries, mark.binaries);
    drop_strings_after(&recording->perf_maps, mark.perf_maps);
}

static struct module_key key_of_module(const struct input *input, const struct module *module)
{
    struct module_key key = {.kind = module->kind, .offsets = module->offsets};
    if (module->kind == MODULE_FILE && module->build_id) {
        key.build_id = module->build_id;
        return key;
    }
    key.path = module->path;
    key.pid = module->pid;
    key.distinction = module->kind == MODULE_ANONYMOUS ? module->start : module->inode;
    /* Where only names count, no binary is looked for, and so inputs can share the module. */
    if (module->offsets != OFFSETS_MEANINGLESS)
        key.owner = input->serial;
    return key;
}

uint32_t recording_intern_module(struct recording *recording, struct input *input,
                                 const struct module *module)
{
    struct module_key key = key_of_module(input, module);
    uint32_t id = key_pool_intern(&recording->module_keys, &key);
    if (id == recording->modules.count)
        vector_push(&recording->modules, *module);
    key_pool_intern(&input->modules, &id);
    return id;
}

static int compare_serial_to_input(const void *serial, const void *input)
{
    return COMPARE(*(const uint32_t *)serial, (*(struct input *const *)input)->serial);
}

const struct input *recording_owner_of_module(const struct recording *recording, uint32_t module)
{
    if (recording->inputs.count == 0)
        return NULL;
    struct input **owner =
        bsearch(&recording->module_keys.items[module].owner, recording->inputs.items,
                recording->inputs.count, sizeof *owner, compare_serial_to_input);
    return owner ? *owner : NULL;
}

uint32_t recording_intern_location(struct recording *recording, struct location location)
{
    return key_pool_intern(&recording->locations, &location);
}

uint64_t recording_address(const struct recording *recording, uint32_t location)
{
    uint64_t offset = recording_location(recording, location)->offset;
    const struct module *module =
        recording_module(recording, recording_location(recording, location)->module);
    bool is_relative = module->offsets == OFFSETS_IN_FILE && offset;
    return is_relative ? offset - module->file_offset + module->start : offset;
}

uint32_t recording_intern_given_function(struct recording *recording,
                                         struct given_function function)
{
    return key_pool_intern(&recording->given_functions, &function);
}

uint32_t recording_intern_given_frames(struct recording *recording, struct given_frames frames)
{
    recording->longest_inline_chain = MAX(recording->longest_inline_chain, frames.count);
    size_t count = MIN(frames.count, LIMIT_INLINE_DEPTH);
    struct slice bytes = {(const char *)frames.items, count * sizeof *frames.items};
    return blob_pool_intern(&recording->given_frames, bytes);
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

uint32_t recording_intern_labels(struct recording *recording, struct labels labels)
{
    struct slice bytes = {(const char *)labels.items, labels.count * sizeof *labels.items};
    return blob_pool_intern(&recording->label_sets, bytes);
}

uint32_t recording_intern_named_location(struct recording *recording, uint32_t module,
                                         struct given_function function)
{
    struct given_frame frame = {
        .function = recording_intern_given_function(recording, function),
        .file = function.file,
    };
    uint32_t frames = recording_intern_given_frames(recording, (struct given_frames){&frame, 1});
    return recording_intern_location(recording,
                                     (struct location){.module = module, .given_frames = frames});
}

uint32_t recording_intern_string(struct recording *recording, struct slice text)
{
    if (text.size)
        text.size = strnlen(text.data, text.size);
    recording->longest_string = MAX(recording->longest_string, text.size);
    return blob_pool_intern(&recording->strings, slice_head(text, LIMIT_NAME_BYTES));
}
