#include "resolve/modules/fit.h"

#include "base/memory.h"
#include "base/path.h"
#include "resolve/modules/arc_fit.h"
#include "resolve/modules/layout.h"
#include "symbolize/code/call_site.h"

/* Unwinders leave some garbage, so a few wrong addresses prove nothing. A file is refused only if
 * the wrong addresses exceed this share of all addresses, and also occur in this share of
 * stacks. */
enum {
    TOLERATED_ADDRESS_PERCENT = 5,
    TOLERATED_STACK_PERCENT = 10,
    TOLERATED_FRAME_POINTER_STACK_PERCENT = 50,
};

typedef KEY_POOL(uint32_t) location_set;

/* The comparison of a module's addresses with the code of one file. */
struct address_check {
    const struct recording *recording;
    const struct module_use *use;
    struct binary *binary;
    size_t calls;          /* how many addresses belong to a call, as they should */
    location_set suspects; /* those that do not, and those outside the code */
};

/* Signal handlers and coroutines "return" to code that never called them. */
static bool is_return_without_call(struct binary *binary, uint64_t address)
{
    if (is_signal_trampoline(binary, address))
        return true;
    const struct symbol *function = symbol_table_find(binary_bounds(binary), address);
    return function && function->start == address;
}

static bool is_suspect(struct address_check *check, const struct location *location)
{
    const struct module *module = check->use->module;
    if (!layout_is_in_code(module, check->binary, location->offset))
        return true;
    uint64_t address;
    if (!layout_address(module, check->binary, location->offset, &address))
        return false;
    if (location->flags & LOCATION_CALL) {
        bool is_call = call_may_start_at(check->binary, address);
        check->calls += is_call;
        return !is_call;
    }
    /* Go's stacks also hold addresses that merely stand for inlined calls. */
    if (!(location->flags & LOCATION_RETURN) || check->use->input->facts.stacks == STACKS_RUNTIME)
        return false;
    uint64_t target;
    enum call_kind kind = call_before(check->binary, address + 1, &target);
    check->calls += kind == CALL_DIRECT || kind == CALL_INDIRECT;
    return kind == CALL_NONE && !is_return_without_call(check->binary, address + 1);
}

static void find_suspects(struct address_check *check)
{
    vector_foreach (id, &check->use->locations) {
        const struct location *location = recording_location(check->recording, *id);
        if (location->offset && !(location->flags & LOCATION_APPROXIMATE) &&
            is_suspect(check, location))
            key_pool_intern(&check->suspects, id);
    }
    /* `first_unwound` is in no recorded stack, so it may confirm the file, but never reject it. */
    if (check->use->first_unwound.offset)
        is_suspect(check, &check->use->first_unwound);
}

/* Whether the location may be a signal trampoline. Only the file under test can be inspected, so in
 * other modules any return address in the C library or the vDSO counts as one. */
static bool may_be_signal_trampoline(const struct address_check *check, uint32_t id)
{
    static const char *const libraries[] = {"libc.so", "libc-",  "libpthread",
                                            "ld-musl", "[vdso]", NULL};
    const struct location *location = recording_location(check->recording, id);
    if (!(location->flags & LOCATION_RETURN))
        return false;
    uint64_t address;
    if (location->module == check->use->id)
        return layout_address(check->use->module, check->binary, location->offset, &address) &&
               is_signal_trampoline(check->binary, address + 1);
    uint32_t path = recording_module(check->recording, location->module)->path;
    const char *name = path_base_name(recording_string(check->recording, path));
    return slice_starts_with_any(slice_of(name), libraries);
}

/* Adds the stack's suspects to `wrong`, and returns whether it has any. The frame above a signal
 * trampoline does not count, as it is an interrupted instruction and no return address. */
static bool find_wrong_addresses(const struct address_check *check, struct id_list stack,
                                 location_set *wrong)
{
    bool has_wrong = false;
    for (size_t i = 0; i < stack.count; i++) {
        if (key_pool_find(&check->suspects, &stack.items[i]) == NO_ID ||
            (i > 0 && may_be_signal_trampoline(check, stack.items[i - 1])))
            continue;
        key_pool_intern(wrong, &stack.items[i]);
        has_wrong = true;
    }
    return has_wrong;
}

static bool enters_module(const struct address_check *check, struct id_list stack)
{
    for (size_t i = 0; i < stack.count; i++) {
        if (recording_location(check->recording, stack.items[i])->module == check->use->id)
            return true;
    }
    return false;
}

unsigned tolerated_stack_percent(const struct input *input)
{
    return input->facts.stacks == STACKS_FRAME_POINTERS ? TOLERATED_FRAME_POINTER_STACK_PERCENT
                                                        : TOLERATED_STACK_PERCENT;
}

static struct fit judge_suspects(const struct address_check *check)
{
    const struct input *input = check->use->input;
    AUTO_KEY_POOL location_set wrong = {0};
    size_t stacks = 0;
    size_t wrong_stacks = 0;
    vector_foreach (sample, &input->samples) {
        struct id_list stack = recording_stack(check->recording, sample->stack);
        if (!enters_module(check, stack))
            continue;
        stacks++;
        wrong_stacks += find_wrong_addresses(check, stack, &wrong);
    }
    size_t judged = wrong.count + check->calls;
    bool are_many = wrong.count >= check->calls ||
                    (wrong.count > 1 && wrong.count * 100 > judged * TOLERATED_ADDRESS_PERCENT);
    struct fit fit = {.doubts = wrong.count};
    if (are_many && wrong_stacks * 100 > stacks * tolerated_stack_percent(input))
        fit.objection = string_format("%zu of %zu addresses checked lie outside its code or are "
                                      "return addresses that follow no call",
                                      wrong.count, judged);
    return fit;
}

/* Whether the file has the recorded inode, and has not changed since the profile was written. The
 * inode alone proves nothing, as a rebuilt file often gets its old one back. */
static bool is_untouched_original(const struct module_use *use, const struct stat *status)
{
    return use->module->inode && use->module->inode == status->st_ino &&
           MAX(status->st_mtime, status->st_ctime) < use->input->modified;
}

bool fit_is_proven(const struct module_use *use, const struct binary *binary)
{
    return use->module->build_id || is_untouched_original(use, &binary_file(binary)->status);
}

/* A package keeps the time at which its files were built, so only ctime shows the change. */
bool fit_is_replacement(const struct recording *recording, const struct module_use *use,
                        const struct binary *binary)
{
    const struct stat *status = &binary_file(binary)->status;
    return use->module->inode && use->module->inode != status->st_ino && use->input->modified &&
           status->st_ctime >= use->input->modified &&
           strings_equal(recording_string(recording, use->module->path), binary_path(binary));
}

/* Whether the binary is known to be another file that the same run mapped at the module's path, as
 * when a program is rebuilt during a recording. */
static bool is_other_file_at_path(const struct recording *recording, const struct module_use *use,
                                  const struct binary *binary)
{
    const struct module *own = use->module;
    ino_t inode = binary_file(binary)->status.st_ino;
    vector_foreach (other, &use->input->modules_as_seen) {
        if (other->path != own->path || !own->inode)
            continue;
        if (other->inode != own->inode && own->inode == inode)
            continue;
        if ((other->inode != own->inode && other->inode == inode) ||
            (other->build_id && build_ids_match(recording_string(recording, other->build_id),
                                                binary_build_id(binary))))
            return true;
    }
    return false;
}

static struct fit check_without_build_id(const struct recording *recording,
                                         const struct module_use *use, struct binary *binary)
{
    const struct elf_file *file = binary_file(binary);
    if (use->input->facts.samples_main_only) {
        char *objection = layout_check_histogram(file, use->module);
        return objection ? (struct fit){objection} : check_arcs(recording, use->input, binary);
    }
    if (is_other_file_at_path(recording, use, binary))
        return (struct fit){.objection =
                                string_copy("another file was at that path when this code ran")};
    if (is_untouched_original(use, &file->status))
        return (struct fit){0};
    vector_foreach (refused, &use->refused) {
        if (refused->file == file || build_ids_match(refused->file->build_id, file->build_id))
            return (struct fit){.objection = string_copy(refused->objection)};
    }
    struct address_check check = {recording, use, binary};
    find_suspects(&check);
    struct fit fit = check.suspects.count ? judge_suspects(&check) : (struct fit){0};
    if (!fit.objection && check.calls == 0)
        fit.objection = layout_check_mapping(file, use->module);
    key_pool_deinit(&check.suspects);
    return fit;
}

struct fit fit_check(const struct recording *recording, const struct module_use *use,
                     struct binary *binary)
{
    const char *wanted = recording_string(recording, use->module->build_id);
    const char *actual = binary_build_id(binary);
    struct fit fit = {0};
    if (wanted[0] && !build_ids_match(wanted, actual))
        fit.objection = string_format("its build id is %s, and the profile's is %s",
                                      actual[0] ? actual : "missing", wanted);
    else if (!binary_has_code(binary))
        fit.objection = layout_check_debug_file(binary_file(binary), use->module);
    return fit.objection || wanted[0] ? fit : check_without_build_id(recording, use, binary);
}
