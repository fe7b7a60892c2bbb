#include "resolve/modules/module_search.h"

#include <sys/utsname.h>

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/search/debuginfod.h"

struct module_search module_search_begin(const struct resolve_context *context,
                                         const struct module_use *use)
{
    struct module_search search = {context, use, context_search_scope(context)};
    search.scope.recorded_path = recording_string(context->recording, use->module->path);
    search.scope.profile_directories = use->directories;
    return search;
}

static struct binary_store *store_of(const struct module_search *search)
{
    return &search->context->resolver->binaries;
}

static const char *build_id_of(const struct module_search *search)
{
    return recording_string(search->context->recording, search->use->module->build_id);
}

static bool is_settled(const struct module_search *search)
{
    return search->best && search->doubts == 0;
}

static struct fit check_fit(const struct module_search *search, const struct elf_file *file)
{
    return fit_check(search->context->recording, search->use,
                     binary_store_get(store_of(search), file));
}

void module_search_try(struct module_search *search, const struct elf_file *candidate)
{
    if (!candidate || is_settled(search))
        return;
    vector_foreach (tried, &search->tried) {
        if (*tried == candidate)
            return;
    }
    vector_push(&search->tried, candidate);
    struct fit fit = check_fit(search, candidate);
    if (fit.objection && !search->refusal)
        search->refusal = string_format("%s does not fit: %s", candidate->path, fit.objection);
    if (!fit.objection && (!search->best || fit.doubts < search->doubts)) {
        search->best = binary_store_get(store_of(search), candidate);
        search->doubts = fit.doubts;
    }
    free(fit.objection);
}

void list_versions(const struct resolve_context *context, const struct input *input,
                   const char *path, elf_file_vector *versions)
{
    const elf_file_vector *known = elf_store_versions(&context->resolver->binaries.files, path);
    for (int wants_later = false; wants_later <= true; wants_later++) {
        for (size_t i = known->count; i-- > 0;) {
            bool is_later = input->modified && known->items[i]->status.st_mtime > input->modified;
            if (is_later == wants_later)
                vector_push(versions, known->items[i]);
        }
    }
}

enum wanted_file { ONLY_WITH_CODE, DEBUG_FILES_TOO };

static void try_path(struct module_search *search, const char *path, enum wanted_file wanted)
{
    AUTO_VECTOR elf_file_vector versions = {0};
    if (path && !is_settled(search))
        list_versions(search->context, search->use->input, path, &versions);
    vector_foreach (version, &versions) {
        if (wanted == DEBUG_FILES_TOO || elf_has_code(*version))
            module_search_try(search, *version);
    }
}

/* Whether the profiled vDSO is that of the running kernel, for processes of our own word size. */
static bool is_our_vdso(const struct module_search *search, const struct elf_file *ours)
{
    if (strings_equal(search->scope.recorded_path, "[vsyscall]"))
        return false;
    if (build_id_of(search)[0])
        return build_ids_match(build_id_of(search), ours->build_id);
    const char *release =
        recording_string(search->context->recording, search->use->input->facts.kernel_release);
    bool has_our_width = (search->use->module->start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX);
    struct utsname system;
    return has_our_width && uname(&system) == 0 && strings_equal(release, system.release);
}

static void search_for_vdso(struct module_search *search)
{
    AUTO_PATHS string_vector paths = {0};
    search_perf_cache_paths(&search->scope, build_id_of(search), "vdso", &paths);
    vector_foreach (path, &paths)
        try_path(search, *path, ONLY_WITH_CODE);
    const struct elf_file *ours = elf_store_own_vdso(&store_of(search)->files);
    if (ours && is_our_vdso(search, ours))
        module_search_try(search, ours);
}

/* The only program in the folder that fits; NULL if none does, or several. */
static const struct elf_file *only_fitting_program(struct module_search *search,
                                                   const char *directory)
{
    const elf_file_vector *files = elf_store_list(&store_of(search)->files, directory);
    const struct elf_file *found = NULL;
    vector_foreach (file, files) {
        if (*file == found || !elf_has_code(*file))
            continue;
        AUTO_FREE char *objection = check_fit(search, *file).objection;
        if (!objection && found)
            return NULL;
        if (!objection)
            found = *file;
    }
    return found;
}

/* gmon.out does not name its program, so this tries a.out and then the other files in the profile's
 * folder. The histogram's address range shows which of them fits. */
static void search_for_nameless_program(struct module_search *search)
{
    const struct input *input = search->use->input;
    if (!input->facts.samples_main_only || search->use->module->start == search->use->module->end)
        return;
    const char *directory = input->directory ? input->directory : ".";
    AUTO_FREE char *beside = path_join(directory, "a.out");
    try_path(search, beside, ONLY_WITH_CODE);
    try_path(search, "a.out", ONLY_WITH_CODE);
    if (!search->best)
        module_search_try(search, only_fitting_program(search, directory));
}

static void try_debuginfod(struct module_search *search, enum debuginfod_kind kind)
{
    AUTO_FREE char *fetched =
        search->best ? NULL : debuginfod_fetch(&search->scope, kind, build_id_of(search));
    try_path(search, fetched, kind == DEBUGINFOD_EXECUTABLE ? ONLY_WITH_CODE : DEBUG_FILES_TOO);
}

void module_search_everywhere(struct module_search *search)
{
    if (is_settled(search))
        return;
    if (search->use->module->kind == MODULE_VDSO) {
        search_for_vdso(search);
        return;
    }
    if (!search->scope.recorded_path[0] && !build_id_of(search)[0]) {
        search_for_nameless_program(search);
        return;
    }
    AUTO_PATHS string_vector paths = {0};
    search_binary_paths(&search->scope, build_id_of(search), &paths);
    vector_foreach (path, &paths)
        try_path(search, *path, ONLY_WITH_CODE);
    try_debuginfod(search, DEBUGINFOD_EXECUTABLE);
}

void module_search_debug_files(struct module_search *search)
{
    if (search->best || !build_id_of(search)[0])
        return;
    AUTO_PATHS string_vector paths = {0};
    search_debug_paths(&search->scope, build_id_of(search), &paths);
    search_binary_paths(&search->scope, build_id_of(search), &paths);
    vector_foreach (path, &paths)
        try_path(search, *path, DEBUG_FILES_TOO);
    try_debuginfod(search, DEBUGINFOD_DEBUG_FILE);
}

void module_search_deinit(struct module_search *search)
{
    free(search->refusal);
    vector_deinit(&search->tried);
}
