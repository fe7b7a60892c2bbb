#include "resolve/modules/named_files.h"

#include "base/memory.h"
#include "base/path.h"

bool named_file_is_claimed_by(const struct named_file *named, const struct recording *recording,
                              const struct module *module)
{
    if (!named->file || (module->kind != MODULE_FILE && module->kind != MODULE_VDSO))
        return false;
    struct slice name = slice_of(path_base_name(named->path));
    if (!elf_has_code(named->file))
        slice_take_suffix(&name, ".debug");
    return slice_equals(name, path_base_name(recording_string(recording, module->path))) ||
           build_ids_match(recording_string(recording, module->build_id), named->file->build_id);
}

static bool is_claimed_by_any(const struct resolve_context *context, const struct named_file *named)
{
    for (size_t i = 0; i < context->inputs.count; i++) {
        vector_foreach (module, &context_input(context, i)->modules_as_seen) {
            if (named_file_is_claimed_by(named, context->recording, module))
                return true;
        }
    }
    return false;
}

named_files named_files_open(const struct resolve_context *context)
{
    named_files files = {0};
    vector_foreach (path, &context->recording->binaries) {
        const elf_file_vector *versions =
            elf_store_versions(&context->resolver->binaries.files, *path);
        struct named_file named = {*path, versions->count ? vector_last(versions) : NULL};
        named.is_claimed = is_claimed_by_any(context, &named);
        vector_push(&files, named);
    }
    return files;
}

void named_files_deinit(named_files *files)
{
    vector_foreach (named, files)
        free(named->refusal);
    vector_deinit(files);
}

/* Tries every version of a named file, and records in `named` why it was refused. The search keeps
 * only its first refusal, so an earlier one is set aside meanwhile. */
static void try_named(struct module_search *search, struct named_file *named)
{
    char *earlier = search->refusal;
    search->refusal = NULL;
    AUTO_VECTOR elf_file_vector versions = {0};
    list_versions(search->context, search->use->input, named->path, &versions);
    vector_foreach (version, &versions)
        module_search_try(search, *version);
    if (search->refusal && !named->refusal)
        named->refusal = string_copy(search->refusal);
    if (earlier) {
        free(search->refusal);
        search->refusal = earlier;
    }
}

static bool lies_beside(const struct input *input, const char *path)
{
    AUTO_FREE char *directory = path_directory(path);
    return input->directory && strings_equal(directory, input->directory);
}

static bool is_of_kind(const struct named_file *named, enum named_kind kind)
{
    return named->file && elf_has_code(named->file) == (kind == NAMED_BINARIES);
}

void named_files_try(named_files *files, struct module_search *search, enum named_kind kind)
{
    const struct module_use *use = search->use;
    AUTO_VECTOR VECTOR(struct named_file *) meant = {0};
    vector_foreach (named, files) {
        if (is_of_kind(named, kind) &&
            named_file_is_claimed_by(named, search->context->recording, use->module))
            vector_push(&meant, named);
    }
    if (meant.count == 0 && use->is_main && (kind == NAMED_BINARIES || !use->module->path)) {
        vector_foreach (named, files) {
            if (is_of_kind(named, kind) && !named->is_claimed && named->file->segments.count)
                vector_push(&meant, named);
        }
    }
    /* Two builds may both fit, and then the one beside the profile is likelier. */
    vector_foreach (named, &meant) {
        if (lies_beside(use->input, (*named)->path))
            try_named(search, *named);
    }
    vector_foreach (named, &meant)
        try_named(search, *named);
}

const struct elf_file *named_files_prefer_copy(named_files *files, const struct module_use *use,
                                               const struct elf_file *found)
{
    const struct elf_file *chosen = found;
    vector_foreach (named, files) {
        if (!named->file || !build_ids_match(found->build_id, named->file->build_id))
            continue;
        named->is_claimed |= !use->is_main;
        if (elf_has_code(named->file) && !elf_has_dwarf(chosen) &&
            elf_section_of_type(named->file, SHT_SYMTAB))
            chosen = named->file;
    }
    return chosen;
}
