#include "resolve/modules/kernel_symbols.h"

#include <elf.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/byte_reader.h"
#include "base/memory.h"
#include "symbolize/elf/elf_file.h"
#include "symbolize/search/search_scope.h"
#include "symbolize/symbols/kallsyms.h"

#define RUNNING_SYMBOLS "/proc/kallsyms"
#define RUNNING_NOTES "/sys/kernel/notes"

/* What an input says about its kernel. */
struct profiled_kernel {
    const char *build_id;
    const char *release;
    const char *reference_name; /* a symbol whose runtime address is known */
    uint64_t reference_address; /* 0 if it was hidden from the profiler */
};

enum boot_rule {
    ANY_BOOT,  /* move the symbols to where the kernel was loaded */
    SAME_BOOT, /* refuse them if it was loaded elsewhere */
};

static struct profiled_kernel profiled_kernel_of(const struct recording *recording,
                                                 const struct input *input)
{
    struct profiled_kernel kernel = {
        .build_id = "",
        .release = recording_string(recording, input->facts.kernel_release),
    };
    vector_foreach (id, &input->modules) {
        const struct module *module = recording_module(recording, *id);
        const char *path = recording_string(recording, module->path);
        if (module->kind != MODULE_KERNEL || !string_starts_with(path, KERNEL_MODULE_PATH))
            continue;
        if (module->build_id)
            kernel.build_id = recording_string(recording, module->build_id);
        if (module->file_offset) {
            kernel.reference_name = path + strlen(KERNEL_MODULE_PATH);
            kernel.reference_address = module->file_offset;
        }
    }
    return kernel;
}

/* Files under /proc and /sys state no true size, and cannot be mapped. */
static bool read_file(const char *path, struct contents *contents)
{
    struct stat status;
    CLEANUP(descriptor_close) int descriptor = file_open_regular(path, &status);
    if (descriptor < 0)
        return false;
    struct error *error = contents_read(descriptor, contents);
    contents_watch(contents, path);
    bool is_read = !error;
    error_destroy(error);
    return is_read;
}

static struct slice read_note_field(struct byte_reader *notes, uint32_t size)
{
    struct slice field = read_bytes(notes, size);
    read_bytes(notes, -(size_t)size % sizeof(Elf32_Word));
    return field;
}

static void add_running_build_id(struct buffer *digits)
{
    CLEANUP(contents_deinit) struct contents contents = {0};
    read_file(RUNNING_NOTES, &contents);
    struct byte_reader notes = byte_reader_of(contents.bytes, BYTE_ORDER == BIG_ENDIAN);
    while (bytes_remain(&notes) && digits->size == 0) {
        uint32_t owner_size = read_u32(&notes);
        uint32_t value_size = read_u32(&notes);
        uint32_t type = read_u32(&notes);
        struct slice owner = read_note_field(&notes, owner_size);
        struct slice value = read_note_field(&notes, value_size);
        if (type == NT_GNU_BUILD_ID && slice_starts_with(owner, ELF_NOTE_GNU))
            buffer_add_hex(digits, value);
    }
}

/* NULL if the running kernel is the profiled one. */
static const char *why_another_kernel(const struct profiled_kernel *kernel, struct arena *texts)
{
    AUTO_BUFFER struct buffer build_id = {0};
    add_running_build_id(&build_id);
    if (*kernel->build_id && build_id.size) {
        if (build_ids_match(kernel->build_id, buffer_text(&build_id)))
            return NULL;
        return arena_format(texts, RUNNING_SYMBOLS ": its build id is %s, and the profile's is %s",
                            buffer_text(&build_id), kernel->build_id);
    }
    struct utsname running;
    if (!*kernel->release || !kernel->reference_address || uname(&running) != 0)
        return RUNNING_SYMBOLS ": the profile does not say enough about its kernel";
    if (strings_equal(kernel->release, running.release))
        return NULL;
    return arena_format(texts, RUNNING_SYMBOLS ": it is of kernel %s, and the profile of %s",
                        running.release, kernel->release);
}

/* Kernel modules are loaded elsewhere at each boot, even where the kernel itself stays put. */
static bool predates_boot(const struct input *input)
{
    struct sysinfo system;
    return input->modified && sysinfo(&system) == 0 && input->modified < time(NULL) - system.uptime;
}

/* Gives the reason if the file is of no use. */
static const char *fill_table(const char *path, const struct profiled_kernel *kernel,
                              enum boot_rule rule, bool with_modules, struct symbol_table *table)
{
    CLEANUP(contents_deinit) struct contents contents = {0};
    if (!read_file(path, &contents))
        return "it cannot be read";
    uint64_t shift = 0;
    uint64_t listed;
    if (kernel->reference_address &&
        kallsyms_address_of(contents.bytes, kernel->reference_name, &listed) && listed)
        shift = kernel->reference_address - listed;
    if (shift && rule == SAME_BOOT)
        return "the profile is of another boot, when the kernel was at another address";

    kallsyms_parse(contents.bytes, with_modules && !shift, table);
    vector_foreach (symbol, &table->symbols) {
        symbol->start += shift;
        symbol->end += shift;
    }
    if (table->symbols.count)
        return NULL;
    return "it lists no addresses of functions (kernel.kptr_restrict hides them)";
}

static void use_file(const char *path, const struct profiled_kernel *kernel, enum boot_rule rule,
                     bool with_modules, struct runtime_symbols *symbols)
{
    const char *cause = fill_table(path, kernel, rule, with_modules, &symbols->table);
    if (cause)
        symbols->refusal = arena_format(&symbols->table.names, "%s: %s", path, cause);
    else
        symbols->path = arena_copy(&symbols->table.names, slice_of(path));
}

static void use_build_id_cache(const struct profiled_kernel *kernel,
                               const struct search_scope *scope, struct runtime_symbols *symbols)
{
    const char *id = kernel->build_id;
    AUTO_PATHS string_vector directories = {0};
    if (*id && id[strspn(id, "0123456789abcdef")] == '\0')
        search_perf_cache_directories(scope, &directories);
    vector_foreach (directory, &directories) {
        AUTO_FREE char *path =
            string_format("%s/" KERNEL_MODULE_PATH "/%s/kallsyms", *directory, id);
        /* perf keeps the first copy for good, so its kernel modules may be those of another boot.
         */
        if (!fill_table(path, kernel, ANY_BOOT, false, &symbols->table)) {
            symbols->path = arena_copy(&symbols->table.names, slice_of(path));
            symbols->refusal = NULL;
            return;
        }
    }
}

uint64_t kernel_identity(const struct recording *recording, const struct input *input)
{
    struct profiled_kernel kernel = profiled_kernel_of(recording, input);
    uint64_t numbers[] = {
        blob_pool_find(&recording->strings, slice_of(kernel.build_id)),
        input->facts.kernel_release,
        kernel.reference_address,
        predates_boot(input),
    };
    return XXH3_64bits(numbers, sizeof numbers) | 1;
}

void kernel_symbols_read(const struct recording *recording, const struct input *input,
                         const struct symbol_settings *settings, struct runtime_symbols *symbols)
{
    struct profiled_kernel kernel = profiled_kernel_of(recording, input);
    if (*settings->kallsyms) {
        use_file(settings->kallsyms, &kernel, ANY_BOOT, true, symbols);
        return;
    }
    symbols->refusal = why_another_kernel(&kernel, &symbols->table.names);
    if (!symbols->refusal && !kernel.reference_address && predates_boot(input))
        symbols->refusal = RUNNING_SYMBOLS ": the profile is of an earlier boot";
    if (!symbols->refusal)
        use_file(RUNNING_SYMBOLS, &kernel, SAME_BOOT, !predates_boot(input), symbols);
    const char *directory = input->directory;
    struct search_scope scope = {.settings = settings,
                                 .profile_directories = &directory,
                                 .profile_directory_count = directory != NULL};
    if (!symbols->path)
        use_build_id_cache(&kernel, &scope, symbols);
}
