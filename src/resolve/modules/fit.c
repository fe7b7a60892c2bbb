#include "resolve/modules/fit.h"

#include "base/memory.h"
#include "base/path.h"
#include "resolve/modules/layout.h"
#include "symbolize/binary_parts.h"
#include "symbolize/code/call_site.h"

/* Unwinders leave some garbage, so a few wrong addresses prove nothing. They convict a file when
 * they are both a fair part of the addresses and in a fair part of the stacks. */
enum {
    TOLERATED_ADDRESS_PERCENT = 5,
    TOLERATED_STACK_PERCENT = 10,
    TOLERATED_FRAME_POINTER_STACK_PERCENT = 50,
};

typedef KEY_POOL(uint32_t) location_set;

struct tally {
    size_t calls;          /* return addresses that follow a call */
    location_set suspects; /* return addresses that do not, and addresses outside the code */
};

static bool has_elf_addresses(const struct module *module)
{
    bool is_placeholder =
        module->start == 0 && module->file_offset == 0 && module->end == UINT64_MAX;
    return module->offsets == OFFSETS_ELF_ADDRESSES || is_placeholder;
}

bool module_address(const struct module *module, const struct binary *binary, uint64_t offset,
                    uint64_t *address)
{
    if (!has_elf_addresses(module))
        return module->offsets == OFFSETS_IN_FILE &&
               binary_address_of_offset(binary, offset, address);
    *address = offset;
    vector_foreach (segment, &binary->file->segments) {
        if (offset >= segment->p_vaddr && offset - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* Signal handlers and coroutines "return" to code that never called them. */
static bool is_planted_return(struct binary *binary, uint64_t address)
{
    if (is_signal_trampoline(binary, address))
        return true;
    const struct symbol *function = symbol_table_find(binary_bounds(binary), address);
    return function && function->start == address;
}

static bool call_starts_at(const struct binary *binary, uint64_t address)
{
    enum { SHORTEST_CALL = 2, LONGEST_CALL = 9 };
    for (uint64_t size = SHORTEST_CALL, target; size <= LONGEST_CALL; size++) {
        if (call_before(binary, address + size, &target) != CALL_NONE)
            return true;
    }
    return false;
}

static void tally_locations(const struct evidence *evidence, struct binary *binary,
                            struct tally *tally)
{
    const struct module *module = recording_module(evidence->recording, evidence->module);
    /* Go's stacks hold addresses that stand for inlined calls. */
    bool returns_are_real = evidence->input->facts.stacks != STACKS_RUNTIME;
    for (size_t i = 0; i < evidence->locations.count; i++) {
        uint32_t id = evidence->locations.items[i];
        const struct location *location = recording_location(evidence->recording, id);
        if (location->offset == 0 || (location->flags & LOCATION_APPROXIMATE))
            continue;
        bool is_suspect =
            !layout_is_executable(binary->file, location->offset, has_elf_addresses(module));
        uint64_t address;
        uint64_t target;
        if (!is_suspect && returns_are_real && (location->flags & LOCATION_RETURN) &&
            module_address(module, binary, location->offset, &address)) {
            enum call_kind kind = call_before(binary, address + 1, &target);
            tally->calls += kind == CALL_DIRECT || kind == CALL_INDIRECT;
            is_suspect = kind == CALL_NONE && !is_planted_return(binary, address + 1);
        }
        if (!is_suspect && (location->flags & LOCATION_CALL) &&
            module_address(module, binary, location->offset, &address)) {
            is_suspect = !call_starts_at(binary, address);
            tally->calls += !is_suspect;
        }
        if (is_suspect)
            key_pool_intern(&tally->suspects, &id);
    }
}

/* The frame after a signal trampoline is an interrupted instruction, and no return address. The
 * trampoline's own file may not be found yet, so any return into the C library counts as one. */
static bool may_be_trampoline(const struct evidence *evidence, const struct binary *binary,
                              const struct location *location)
{
    static const char *const libraries[] = {"libc.so", "libc-",  "libpthread",
                                            "ld-musl", "[vdso]", NULL};
    if (!(location->flags & LOCATION_RETURN))
        return false;
    const struct module *module = recording_module(evidence->recording, location->module);
    uint64_t address;
    if (location->module == evidence->module)
        return module_address(module, binary, location->offset, &address) &&
               is_signal_trampoline(binary, address + 1);
    const char *name = path_base_name(recording_string(evidence->recording, module->path));
    return slice_starts_with_any(slice_of(name), libraries);
}

/* Adds the suspects of a stack that nothing excuses to `wrong`. Returns whether there are any. */
static bool convict_in_stack(const struct evidence *evidence, const struct binary *binary,
                             const struct tally *tally, struct id_list stack, location_set *wrong)
{
    bool has_wrong = false;
    for (size_t i = 0; i < stack.count; i++) {
        if (key_pool_find(&tally->suspects, &stack.items[i]) == NO_ID)
            continue;
        if (i > 0 && may_be_trampoline(evidence, binary,
                                       recording_location(evidence->recording, stack.items[i - 1])))
            continue;
        key_pool_intern(wrong, &stack.items[i]);
        has_wrong = true;
    }
    return has_wrong;
}

static bool stack_enters_module(const struct evidence *evidence, struct id_list stack)
{
    for (size_t i = 0; i < stack.count; i++) {
        if (recording_location(evidence->recording, stack.items[i])->module == evidence->module)
            return true;
    }
    return false;
}

static struct fit judge_suspects(const struct evidence *evidence, const struct binary *binary,
                                 const struct tally *tally)
{
    AUTO_KEY_POOL location_set wrong = {0};
    size_t stacks = 0;
    size_t wrong_stacks = 0;
    vector_foreach (sample, &evidence->input->samples) {
        struct id_list stack = recording_stack(evidence->recording, sample->stack);
        if (!stack_enters_module(evidence, stack))
            continue;
        stacks++;
        wrong_stacks += convict_in_stack(evidence, binary, tally, stack, &wrong);
    }
    size_t judged = wrong.count + tally->calls;
    size_t stack_percent = evidence->input->facts.stacks == STACKS_FRAME_POINTERS
                               ? TOLERATED_FRAME_POINTER_STACK_PERCENT
                               : TOLERATED_STACK_PERCENT;
    bool are_many = wrong.count >= tally->calls ||
                    (wrong.count > 1 && wrong.count * 100 > judged * TOLERATED_ADDRESS_PERCENT);
    struct fit fit = {.doubts = wrong.count};
    if (are_many && wrong_stacks * 100 > stacks * stack_percent)
        fit.objection = string_format("%zu of %zu addresses checked lie outside its code or are "
                                      "return addresses that follow no call",
                                      wrong.count, judged);
    return fit;
}

/* An inode alone proves nothing, as a rebuilt file often gets its old one back. */
static bool is_untouched_original(const struct evidence *evidence, const struct module *module,
                                  const struct stat *status)
{
    return module->inode && module->inode == status->st_ino &&
           MAX(status->st_mtime, status->st_ctime) < evidence->input->modified;
}

static struct fit check_without_build_id(const struct evidence *evidence,
                                         const struct module *module, struct binary *binary)
{
    if (evidence->input->facts.samples_main_only)
        return (struct fit){.objection = layout_check_histogram(binary->file, module)};
    if (is_untouched_original(evidence, module, &binary->file->status))
        return (struct fit){0};
    struct tally tally = {0};
    tally_locations(evidence, binary, &tally);
    struct fit fit = {0};
    if (tally.suspects.count)
        fit = judge_suspects(evidence, binary, &tally);
    if (!fit.objection && tally.calls == 0 && !has_elf_addresses(module))
        fit.objection = layout_check_mapping(binary->file, module);
    key_pool_deinit(&tally.suspects);
    return fit;
}

struct fit fit_check(const struct evidence *evidence, struct binary *binary)
{
    const struct module *module = recording_module(evidence->recording, evidence->module);
    const char *wanted = recording_string(evidence->recording, module->build_id);
    const char *actual = binary_build_id(binary);
    if (wanted[0] && !build_ids_match(wanted, actual))
        return (struct fit){.objection =
                                string_format("its build id is %s, and the profile's is %s",
                                              actual[0] ? actual : "missing", wanted)};
    if (!elf_has_code(binary->file) && !has_elf_addresses(module) &&
        !layout_infer_offset(binary->file, module))
        return (struct fit){
            .objection =
                string_copy("it is only a debug file, and the mapping does not match its code")};
    return wanted[0] ? (struct fit){0} : check_without_build_id(evidence, module, binary);
}
