#include "resolve/locations/preload.h"

#include "base/parallel.h"

struct preload {
    struct locations *locations;
    uint32_t kernel;
    KEY_POOL(uint32_t) files;
};

/* The tables of runtime addresses and the module files share nothing. */
static void run_job(void *context, size_t job)
{
    struct preload *preload = context;
    if (job == 1) {
        locations_name_source(preload->locations, preload->kernel);
        return;
    }
    vector_foreach (module, &preload->files) {
        struct binary *binary = module_files_get(preload->locations->files, *module).binary;
        if (binary)
            binary_symbols(binary);
    }
}

void locations_preload(struct locations *locations)
{
    const struct recording *recording = locations->recording;
    if (locations->settings->symbolize == SYMBOLIZE_NONE)
        return;
    struct preload preload = {.locations = locations};
    for (size_t id = locations->by_location.count; id < recording->locations.count; id++) {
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
