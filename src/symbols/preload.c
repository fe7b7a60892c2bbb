#include "symbols/preload.h"

#include "base/parallel.h"

struct preload {
    struct places *places;
    uint32_t kernel;
    KEY_POOL(uint32_t) files;
};

/* The tables of runtime addresses and the module files share nothing. */
static void run_job(void *context, size_t job)
{
    struct preload *preload = context;
    if (job == 1) {
        places_name_source(preload->places, preload->kernel);
        return;
    }
    vector_foreach (module, &preload->files) {
        struct binary *binary = module_files_get(preload->places->files, *module).binary;
        if (binary)
            binary_symbols(binary);
    }
}

void places_preload(struct places *places)
{
    const struct recording *recording = places->recording;
    if (places->settings->symbolize == SYMBOLIZE_NONE)
        return;
    struct preload preload = {.places = places};
    for (size_t id = places->by_location.count; id < recording->locations.count; id++) {
        const struct location *location = &recording->locations.items[id];
        const struct module *module = recording_module(recording, location->module);
        if (location->given_frames)
            continue;
        if (module->kind == MODULE_FILE)
            key_pool_intern(&preload.files, &location->module);
        else if (!preload.kernel && module->kind == MODULE_KERNEL &&
                 module->offsets == OFFSETS_RUNTIME_ADDRESSES &&
                 recording_owner_of_module(recording, location->module))
            preload.kernel = location->module;
    }
    if (preload.kernel && preload.files.count)
        parallel_for(2, run_job, &preload);
    key_pool_deinit(&preload.files);
}
