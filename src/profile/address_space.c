#include "profile/address_space.h"

#include <ctype.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "base/path.h"

enum module_kind module_kind_of_path(struct slice path)
{
    static const char *const anonymous[] = {"[",       "//anon", "/anon_hugepage", "/dev/zero",
                                            "/memfd:", "/SYSV",  "anon_inode:",    NULL};
    if (slice_equals(path, "[vdso]") || slice_equals(path, "[vsyscall]") ||
        slice_starts_with(path, "linux-vdso.so"))
        return MODULE_VDSO;
    if (slice_starts_with(path, KERNEL_MODULE_PATH))
        return MODULE_KERNEL;
    return path.size == 0 || slice_starts_with_any(path, anonymous) ? MODULE_ANONYMOUS
                                                                    : MODULE_FILE;
}

bool module_is_program(const struct recording *recording, uint32_t id)
{
    const struct module *module = recording_module(recording, id);
    const char *name = path_base_name(recording_string(recording, module->path));
    return module->kind == MODULE_FILE && !slice_ends_with(slice_of(name), ".so") &&
           !strstr(name, ".so.");
}

static uint32_t intern_build_id(struct recording *recording, struct slice build_id)
{
    AUTO_FREE char *digits = slice_copy(build_id);
    if (digits[strspn(digits, "0")] == '\0')
        return 0;
    for (char *digit = digits; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    return recording_intern_text(recording, digits);
}

struct mapping mapping_from_description(struct recording *recording, struct input *input,
                                        const struct mapping_description *description)
{
    struct slice path = description->path;
    slice_take_suffix(&path, " (deleted)");
    enum module_kind kind = module_kind_of_path(path);
    bool is_image = kind == MODULE_FILE || kind == MODULE_VDSO;
    struct module module = {
        .kind = kind,
        .offsets = is_image ? OFFSETS_IN_FILE : OFFSETS_RUNTIME_ADDRESSES,
        .path = recording_intern_string(recording, path),
        .build_id = intern_build_id(recording, description->build_id),
        .pid = kind == MODULE_ANONYMOUS ? description->pid : 0,
        .start = description->start,
        .end = description->end,
        .file_offset = kind == MODULE_VDSO ? 0 : description->file_offset,
        .inode = description->inode,
    };
    uint32_t id = recording_intern_module(recording, input, &module);
    if (!input->main_module && module_is_program(recording, id))
        input->main_module = id;
    return (struct mapping){
        .start = module.start,
        .end = module.end,
        .offset = is_image ? module.file_offset : module.start,
        .module = id,
    };
}

static bool ends_by(const void *mapping, const void *address)
{
    return ((const struct mapping *)mapping)->end <= *(const uint64_t *)address;
}

/* The index of the first mapping that ends after `address`. */
static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
    return vector_count_preceding(&space->mappings, ends_by, &address);
}

void address_space_map(struct address_space *space, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    vector_reserve(&space->mappings, space->mappings.count + 2);
    struct mapping *old = space->mappings.items;
    size_t first = first_ending_after(space, mapping.start);
    size_t after = first;
    while (after < space->mappings.count && old[after].start < mapping.end)
        after++;

    struct mapping pieces[3];
    size_t count = 0;
    if (first < after && old[first].start < mapping.start) {
        pieces[count] = old[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (first < after && old[after - 1].end > mapping.end) {
        struct mapping tail = old[after - 1];
        tail.offset += mapping.end - tail.start;
        tail.start = mapping.end;
        pieces[count++] = tail;
    }
    memmove(old + first + count, old + after, (space->mappings.count - after) * sizeof *old);
    memcpy(old + first, pieces, count * sizeof *old);
    space->mappings.count += count - (after - first);
}

bool address_space_conflicts(const struct address_space *space, struct mapping mapping)
{
    for (size_t i = first_ending_after(space, mapping.start); i < space->mappings.count; i++) {
        const struct mapping *old = &space->mappings.items[i];
        if (old->start >= mapping.end)
            break;
        if (old->module != mapping.module ||
            old->offset - old->start != mapping.offset - mapping.start)
            return true;
    }
    return false;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    size_t index = first_ending_after(space, address);
    if (index == space->mappings.count || space->mappings.items[index].start > address)
        return NULL;
    return &space->mappings.items[index];
}

uint32_t address_space_locate(const struct address_space *space, struct recording *recording,
                              struct input *input, uint64_t address, unsigned flags)
{
    struct location location = {.offset = address - !!(flags & LOCATION_RETURN), .flags = flags};
    const struct mapping *mapping = address_space_find(space, location.offset);
    if (mapping) {
        location.offset += mapping->offset - mapping->start;
        location.module = mapping->module;
    } else {
        struct module unmapped = {.kind = MODULE_UNMAPPED, .offsets = OFFSETS_RUNTIME_ADDRESSES};
        location.module = recording_intern_module(recording, input, &unmapped);
    }
    return recording_intern_location(recording, location);
}

void address_space_deinit(struct address_space *space)
{
    vector_deinit(&space->mappings);
}
