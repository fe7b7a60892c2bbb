#include "resolve/modules/module_search.h"

#include <sys/utsname.h>

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/binary_parts.h"
#include "symbolize/search/debuginfod.h"

static const struct module *module_of(const struct module_search *search)
{
    return recording_module(search->evidence.recording, search->evidence.module);
}

static const char *build_id_of(const struct module_search *search)
{
    return recording_string(search->evidence.recording, module_of(search)->build_id);
}

static bool is_settled(const struct module_search *search)
{
    return search->best && search->doubts == 0;
}

void module_search_try(struct module_search *search, struct binary *candidate)
{
    if (!candidate || is_settled(search))
        return;
    vector_foreach (tried, &search->tried) {
        if (*tried == candidate)
            return;
    }
    vector_push(&search->tried, candidate);
    struct fit fit = fit_check(&search->evidence, candidate);
    if (fit.objection && !search->refusal)
        search->refusal =
            string_format("%s does not fit: %s", binary_path(candidate), fit.objection);
    if (!fit.objection && (!search->best || fit.doubts < search->doubts)) {
        search->best = candidate;
        search->doubts = fit.doubts;
    }
    free(fit.objection);
}

static void try_binary_at(struct module_search *search, const char *path)
{
    struct binary *binary =
        path && !is_settled(search) ? binary_store_open(search->store, path) : NULL;
    if (binary && elf_has_code(binary->file))
        module_search_try(search, binary);
}

static void search_for_vdso(struct module_search *search)
{
    const struct recording *recording = search->evidence.recording;
    AUTO_PATHS string_vector paths = {0};
    search_perf_cache_paths(&search->scope, build_id_of(search), "vdso", &paths);
    vector_foreach (path, &paths)
        try_binary_at(search, *path);

    struct binary *own = binary_store_own_vdso(search->store);
    if (!own || strings_equal(search->scope.recorded_path, "[vsyscall]"))
        return;
    struct utsname system;
    const char *release = recording_string(recording, search->evidence.input->facts.kernel_release);
    bool has_our_width = (module_of(search)->start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX);
    bool is_ours =
        build_id_of(search)[0]
            ? build_ids_match(build_id_of(search), binary_build_id(own))
            : has_our_width && uname(&system) == 0 && strings_equal(release, system.release);
    if (is_ours)
        module_search_try(search, own);
}

/* The only program in the folder that fits; NULL if none does, or several. */
static struct binary *only_fitting_program(struct module_search *search, const char *directory)
{
    const binary_vector *binaries = binary_store_list(search->store, directory);
    struct binary *found = NULL;
    vector_foreach (binary, binaries) {
        if (*binary == found || !elf_has_code((*binary)->file))
            continue;
        AUTO_FREE char *objection = fit_check(&search->evidence, *binary).objection;
        if (!objection && found)
            return NULL;
        if (!objection)
            found = *binary;
    }
    return found;
}

/* gmon.out does not name its program, but its histogram tells the size of the code. */
static void search_for_nameless_program(struct module_search *search)
{
    const struct input *input = search->evidence.input;
    if (!input->facts.samples_main_only || module_of(search)->start == module_of(search)->end)
        return;
    const char *directory = input->directory ? input->directory : ".";
    AUTO_FREE char *beside = path_join(directory, "a.out");
    try_binary_at(search, beside);
    try_binary_at(search, "a.out");
    if (!search->best)
        module_search_try(search, only_fitting_program(search, directory));
}

void module_search_everywhere(struct module_search *search)
{
    if (is_settled(search))
        return;
    if (module_of(search)->kind == MODULE_VDSO) {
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
        try_binary_at(search, *path);
    if (!search->best) {
        AUTO_FREE char *fetched =
            debuginfod_fetch(search->scope.settings, DEBUGINFOD_EXECUTABLE, build_id_of(search));
        try_binary_at(search, fetched);
    }
}

void module_search_debug_files(struct module_search *search)
{
    if (search->best || !build_id_of(search)[0])
        return;
    AUTO_PATHS string_vector paths = {0};
    search_debug_paths(&search->scope, build_id_of(search), &paths);
    search_binary_paths(&search->scope, build_id_of(search), &paths);
    vector_foreach (path, &paths)
        module_search_try(search, binary_store_open(search->store, *path));
    AUTO_FREE char *fetched =
        search->best
            ? NULL
            : debuginfod_fetch(search->scope.settings, DEBUGINFOD_DEBUG_FILE, build_id_of(search));
    if (fetched)
        module_search_try(search, binary_store_open(search->store, fetched));
}

void module_search_deinit(struct module_search *search)
{
    free(search->refusal);
    vector_deinit(&search->tried);
}
