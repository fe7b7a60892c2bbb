#include "resolve/modules/module_files.h"

#include "base/memory.h"
#include "base/path.h"
#include "resolve/modules/module_search.h"
#include "symbolize/binary_parts.h"
#include "symbolize/search/debug_files.h"

/* A module that many inputs share is looked for beside the first few only. */
enum { MOST_DIRECTORIES = 16 };

struct module_state {
    uint32_t input_index; /* 1 + that of the first input that lists the module, or 0 */
    bool is_main;
    bool is_searched;
    VECTOR(const char *) directories;
    id_vector locations;
    struct module_file file;
};

/* A file that the user named. */
struct named_file {
    struct binary *binary; /* NULL if it cannot be read */
    bool is_claimed;       /* by some module's name or build id */
    const char *refusal;
};

struct module_files {
    const struct recording *recording;
    const struct symbol_settings *settings;
    struct binary_store store;
    struct arena storage;
    VECTOR(struct module_state) modules;
    VECTOR(struct named_file) named;
    size_t inputs_seen;
    size_t locations_seen;
    bool libraries_are_searched;
};

struct module_files *module_files_create(const struct recording *recording,
                                         const struct symbol_settings *settings)
{
    struct module_files *files = NEW(struct module_files);
    files->recording = recording;
    files->settings = settings;
    return files;
}

void module_files_destroy(struct module_files *files)
{
    if (!files)
        return;
    vector_foreach (state, &files->modules) {
        vector_deinit(&state->directories);
        vector_deinit(&state->locations);
    }
    vector_deinit(&files->modules);
    vector_deinit(&files->named);
    binary_store_deinit(&files->store);
    arena_deinit(&files->storage);
    free(files);
}

/* Whether the module has the named file's build id, or its name. */
static bool claims(const struct module_files *files, const struct module *module, size_t index)
{
    const struct binary *binary = files->named.items[index].binary;
    if (!binary || (module->kind != MODULE_FILE && module->kind != MODULE_VDSO))
        return false;
    const char *recorded = path_base_name(recording_string(files->recording, module->path));
    struct slice name = slice_of(path_base_name(files->recording->binaries.items[index]));
    if (!elf_has_code(binary->file))
        slice_take_suffix(&name, ".debug");
    return slice_equals(name, recorded) ||
           build_ids_match(recording_string(files->recording, module->build_id),
                           binary_build_id(binary));
}

static void note_directory(struct module_files *files, struct module_state *state,
                           const char *directory)
{
    if (!directory || state->directories.count == MOST_DIRECTORIES)
        return;
    vector_foreach (known, &state->directories) {
        if (strings_equal(*known, directory))
            return;
    }
    vector_push(&state->directories, arena_copy(&files->storage, slice_of(directory)));
}

static void note_input(struct module_files *files, size_t index)
{
    const struct input *input = files->recording->inputs.items[index];
    vector_foreach (id, &input->modules) {
        struct module_state *state = &files->modules.items[*id];
        const struct module *module = recording_module(files->recording, *id);
        if (!state->input_index)
            state->input_index = (uint32_t)index + 1;
        state->is_main |=
            *id == input->main_module || (module->kind == MODULE_FILE && !module->path);
        note_directory(files, state, input->directory);
        for (size_t i = 0; i < files->named.count; i++)
            files->named.items[i].is_claimed |= claims(files, module, i);
    }
}

/* Takes in what the recording has gained. */
static void catch_up(struct module_files *files)
{
    const struct recording *recording = files->recording;
    vector_extend(&files->modules, recording->modules.count);
    while (files->named.count < recording->binaries.count) {
        const char *path = recording->binaries.items[files->named.count];
        vector_push(&files->named,
                    (struct named_file){.binary = binary_store_open(&files->store, path)});
        files->inputs_seen = 0;
    }
    while (files->inputs_seen < recording->inputs.count)
        note_input(files, files->inputs_seen++);
    for (; files->locations_seen < recording->locations.count; files->locations_seen++) {
        uint32_t id = (uint32_t)files->locations_seen;
        const struct location *location = recording_location(recording, id);
        struct module_state *state = &files->modules.items[location->module];
        if (!state->is_searched && !recording_module(recording, location->module)->build_id)
            vector_push(&state->locations, id);
    }
}

static void try_named(struct module_files *files, struct module_search *search, size_t index)
{
    struct named_file *named = &files->named.items[index];
    char *earlier = search->refusal;
    search->refusal = NULL;
    module_search_try(search, named->binary);
    if (search->refusal && !named->refusal)
        named->refusal = arena_copy(&files->storage, slice_of(search->refusal));
    if (earlier) {
        free(search->refusal);
        search->refusal = earlier;
    }
}

static bool lies_beside_profile(const struct module_search *search, const char *path)
{
    AUTO_FREE char *directory = path_directory(path);
    const char *beside = search->evidence.input->directory;
    return beside && strings_equal(directory, beside);
}

/* Tries the named binaries, or the named debug files, that are meant for the module: those that
 * it claims, and for a main program without any, those that no module claims. */
static void try_all_named(struct module_files *files, struct module_search *search, bool has_code)
{
    const struct module *module = recording_module(files->recording, search->evidence.module);
    bool takes_unclaimed = files->modules.items[search->evidence.module].is_main;
    AUTO_VECTOR id_vector meant = {0};
    for (uint32_t i = 0; i < files->named.count; i++) {
        if (claims(files, module, i) &&
            elf_has_code(files->named.items[i].binary->file) == has_code)
            vector_push(&meant, i);
    }
    takes_unclaimed &= meant.count == 0;
    for (uint32_t i = 0; takes_unclaimed && i < files->named.count; i++) {
        const struct named_file *named = &files->named.items[i];
        if (named->binary && !named->is_claimed && elf_has_code(named->binary->file) == has_code &&
            named->binary->file->segments.count && (has_code || !module->path))
            vector_push(&meant, i);
    }
    /* Two builds may both fit, and then the one beside the profile is likelier. */
    vector_foreach (index, &meant) {
        if (lies_beside_profile(search, files->recording->binaries.items[*index]))
            try_named(files, search, *index);
    }
    vector_foreach (index, &meant)
        try_named(files, search, *index);
}

/* A named twin of the file that was found takes its place. */
static struct binary *prefer_named_twin(struct module_files *files, struct binary *found)
{
    struct binary *chosen = found;
    vector_foreach (named, &files->named) {
        if (!named->binary ||
            !build_ids_match(binary_build_id(found), binary_build_id(named->binary)))
            continue;
        named->is_claimed = true;
        if (elf_has_code(named->binary->file) && !elf_has_dwarf(chosen->file) &&
            elf_section_of_type(named->binary->file, SHT_SYMTAB))
            chosen = named->binary;
    }
    return chosen;
}

static void put_to_use(struct module_files *files, struct binary *binary, struct search_scope scope)
{
    if (binary->scope.settings)
        return;
    size_t size = scope.profile_directory_count * sizeof *scope.profile_directories;
    if (size)
        scope.profile_directories =
            memcpy(arena_allocate(&files->storage, size), scope.profile_directories, size);
    binary->scope = scope;
    binary->debug_file = debug_file_find(&scope, binary->file);
}

static void search_module(struct module_files *files, uint32_t id)
{
    const struct module *module = recording_module(files->recording, id);
    struct module_state *state = &files->modules.items[id];
    state->is_searched = true;
    if (files->settings->symbolize == SYMBOLIZE_NONE || !state->input_index ||
        (module->kind != MODULE_FILE && module->kind != MODULE_VDSO) ||
        module->offsets == OFFSETS_MEANINGLESS)
        return;
    CLEANUP(module_search_deinit) struct module_search search = {
        .store = &files->store,
        .evidence = {.recording = files->recording,
                     .module = id,
                     .input = files->recording->inputs.items[state->input_index - 1],
                     .locations = id_list_of(&state->locations)},
        .scope = {.settings = files->settings,
                  .named = &files->recording->binaries,
                  .recorded_path = recording_string(files->recording, module->path),
                  .profile_directories = state->directories.items,
                  .profile_directory_count = state->directories.count},
    };
    try_all_named(files, &search, true);
    bool named_is_refused = search.refusal && !search.best;
    module_search_everywhere(&search);
    if (!search.best)
        try_all_named(files, &search, false);
    module_search_debug_files(&search);

    if (search.refusal && (named_is_refused || !search.best))
        state->file.refusal = arena_copy(&files->storage, slice_of(search.refusal));
    if (search.best) {
        state->file.binary = prefer_named_twin(files, search.best);
        put_to_use(files, state->file.binary, search.scope);
    }
    vector_deinit(&state->locations);
}

/* A named file that no module claims may yet be the twin of a library, which shows only once that
 * library is found. Until then it must not be taken for the main program. */
static void search_libraries_if_needed(struct module_files *files)
{
    bool has_unclaimed = false;
    vector_foreach (named, &files->named)
        has_unclaimed |= !named->is_claimed;
    if (!has_unclaimed || files->libraries_are_searched)
        return;
    files->libraries_are_searched = true;
    for (uint32_t id = 0; id < files->modules.count; id++) {
        const struct module_state *state = &files->modules.items[id];
        if (!state->is_main && !state->is_searched &&
            !recording_module(files->recording, id)->build_id)
            search_module(files, id);
    }
}

struct module_file module_files_get(struct module_files *files, uint32_t module)
{
    if (LIKELY(module < files->modules.count && files->modules.items[module].is_searched))
        return files->modules.items[module].file;
    catch_up(files);
    if (files->modules.items[module].is_main)
        search_libraries_if_needed(files);
    search_module(files, module);
    return files->modules.items[module].file;
}

struct binary *module_files_locate(struct module_files *files, const struct location *location,
                                   uint64_t *address)
{
    struct binary *binary = module_files_get(files, location->module).binary;
    const struct module *module = recording_module(files->recording, location->module);
    return binary && module_address(module, binary, location->offset, address) ? binary : NULL;
}

static bool serves(const struct binary *named, const struct binary *used)
{
    return used && (used == named || debug_file_belongs(used->file, named->file));
}

const char *module_files_why_unused(struct module_files *files, size_t index)
{
    catch_up(files);
    const struct named_file *named = &files->named.items[index];
    if (!named->binary)
        return "it cannot be read as an ELF file";
    /* Split DWARF and dwz files have no segments, and are tried when DWARF is read. */
    if (named->binary->file->segments.count == 0)
        return NULL;
    for (uint32_t id = 0; id < files->modules.count; id++) {
        const struct module *module = recording_module(files->recording, id);
        bool may_use = !named->is_claimed || files->modules.items[id].is_searched ||
                       claims(files, module, index);
        if (may_use && serves(named->binary, module_files_get(files, id).binary))
            return NULL;
    }
    if (files->settings->symbolize == SYMBOLIZE_NONE)
        return "symbolization is off";
    if (named->refusal)
        return named->refusal;
    return named->is_claimed ? "another file serves its module"
                             : "no module of the profile has its name or build id";
}
