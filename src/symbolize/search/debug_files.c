#include "symbolize/search/debug_files.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>

#include "base/memory.h"
#include "base/path.h"
#include "symbolize/search/debuginfod.h"

enum richness { HAS_NOTHING, HAS_SYMBOLS, HAS_DWARF };

static enum richness richness_of(const struct elf_file *file)
{
    if (elf_has_dwarf(file))
        return HAS_DWARF;
    return elf_section_of_type(file, SHT_SYMTAB) ? HAS_SYMBOLS : HAS_NOTHING;
}

bool debug_file_belongs(const struct elf_file *binary, const struct elf_file *candidate)
{
    if (binary->build_id[0])
        return strings_equal(binary->build_id, candidate->build_id);
    GElf_Word checksum;
    return dwelf_elf_gnu_debuglink(binary->elf, &checksum) &&
           libdeflate_crc32(0, candidate->bytes.data, candidate->bytes.size) == checksum;
}

/* The file at `path` if it belongs to the binary and knows more than `best`; else `best`. */
static const struct elf_file *richer_of(struct elf_store *store, const struct elf_file *binary,
                                        const char *path, const struct elf_file *best)
{
    if (!path || richness_of(best) == HAS_DWARF)
        return best;
    const elf_file_vector *versions = elf_store_versions(store, path);
    vector_foreach (version, versions) {
        if (richness_of(*version) > richness_of(best) && debug_file_belongs(binary, *version))
            best = *version;
    }
    return best;
}

const struct elf_file *debug_file_find(struct elf_store *store, const struct search_scope *scope,
                                       const struct elf_file *binary)
{
    if (elf_has_dwarf(binary))
        return NULL;
    AUTO_PATHS string_vector paths = {0};
    search_named_paths(scope, &paths);
    search_debug_paths(scope, binary->build_id, &paths);
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    AUTO_FREE char *usual_link = string_format("%s.debug", path_base_name(binary->path));
    search_linked_paths(scope, binary->path, link ? link : usual_link, &paths);
    search_binary_paths(scope, binary->build_id, &paths);

    const struct elf_file *best = binary;
    vector_foreach (path, &paths)
        best = richer_of(store, binary, *path, best);
    if (!elf_has_dwarf(best)) {
        AUTO_FREE char *fetched = debuginfod_fetch(scope, DEBUGINFOD_DEBUG_FILE, binary->build_id);
        best = richer_of(store, binary, fetched, best);
    }
    return best == binary ? NULL : best;
}

struct supplement {
    const char *link; /* NULL if the file has none */
    struct slice id;
};

/* Reads the link to a shared file from GNU's section or DWARF 5's. The shared file itself also has
 * the DWARF 5 section, with an empty link and its own id. */
static struct supplement supplement_of(const struct elf_file *file)
{
    const struct elf_section *standard = elf_section_named(file, ".debug_sup");
    const struct elf_section *section =
        standard ? standard : elf_section_named(file, ".gnu_debugaltlink");
    if (!section)
        return (struct supplement){0};
    struct byte_reader reader = elf_reader(file, section->bytes);
    if (standard)
        read_bytes(&reader, sizeof(uint16_t) + sizeof(uint8_t)); /* the version and the role */
    const char *link = read_string(&reader).data;
    struct slice id = standard ? read_bytes(&reader, read_varint(&reader)) : bytes_left(&reader);
    return (struct supplement){.link = id.size ? link : NULL, .id = id};
}

static struct elf_file *open_shared_file(const char *path, const char *build_id)
{
    struct elf_file *file = path ? elf_file_open(path) : NULL;
    if (!file)
        return NULL;
    struct supplement own = supplement_of(file);
    AUTO_FREE char *own_id = build_id_of_bytes(own.id);
    if (strings_equal(own.link && !own.link[0] ? own_id : file->build_id, build_id))
        return file;
    elf_file_close(file);
    return NULL;
}

struct elf_file *shared_debug_file_find(const struct search_scope *scope,
                                        const struct elf_file *referrer, const char **link)
{
    struct supplement supplement = supplement_of(referrer);
    *link = supplement.link;
    if (!supplement.link)
        return NULL;
    AUTO_FREE char *build_id = build_id_of_bytes(supplement.id);
    AUTO_PATHS string_vector paths = {0};
    search_named_paths(scope, &paths);
    search_linked_paths(scope, referrer->path, supplement.link, &paths);
    search_debug_paths(scope, build_id, &paths);
    vector_foreach (path, &paths) {
        struct elf_file *file = open_shared_file(*path, build_id);
        if (file)
            return file;
    }
    AUTO_FREE char *fetched = debuginfod_fetch(scope, DEBUGINFOD_DEBUG_FILE, build_id);
    return open_shared_file(fetched, build_id);
}
