#include "resolve/stacks/twins.h"

#include "resolve/stacks/frame_roles.h"
#include "symbolize/code/call_site.h"
#include "symbolize/names/demangle.h"

static bool has_any(const struct twins *twins)
{
    return twins->functions.count > 0;
}

/* perf prints a symbol as it is, or demangled and without its parameters. */
static bool is_spelling_of(const char *printed, const char *symbol)
{
    if (strings_equal(printed, symbol))
        return true;
    AUTO_BUFFER struct buffer name = demangle(symbol, true).name;
    struct slice rest = buffer_slice(&name);
    return slice_take_prefix(&rest, printed) && (rest.size == 0 || *rest.data == '(');
}

static bool confirms(const struct twins *twins, uint32_t twin, const char *printed, bool is_return)
{
    const struct location_symbol *at = locations_symbol(twins->checker->locations, twin);
    time_t text_time = twins->checker->input->modified;
    uint64_t target;
    if (!at->binary || !at->name ||
        (text_time && binary_file(at->binary)->status.st_mtime > text_time))
        return false;
    return (!is_return || call_before(at->binary, at->address + 1, &target) != CALL_NONE) &&
           is_spelling_of(printed, at->name);
}

static uint64_t function_at(const struct twins *twins, uint32_t twin)
{
    const struct location_symbol *at = locations_symbol(twins->checker->locations, twin);
    return function_identity(at->binary, at->symbol);
}

/* NO_ID if there is none. */
static uint32_t find_twin(struct twins *twins, uint32_t id, bool is_return)
{
    struct locations *locations = twins->checker->locations;
    struct location location = *locations_get(locations, id);
    uint32_t module = id_map_get(&twins->code_modules, location.module);
    const char *printed = locations_symbol(locations, id)->name;
    if (module == NO_ID || !printed)
        return NO_ID;
    uint32_t twin = locations_intern(locations, (struct location){
                                                    .offset = location.offset - is_return,
                                                    .module = module,
                                                    .flags = is_return ? LOCATION_RETURN : 0,
                                                });
    vector_push(&twins->borrowed, twin);
    if (!confirms(twins, twin, printed, is_return))
        return NO_ID;
    if (key_pool_intern(&twins->functions, &(uint64_t){function_at(twins, twin)}) ==
        twins->originals.count)
        vector_push(&twins->originals, id);
    return twin;
}

/* A frame without a twin must still count as a return address, so that the frame below it is seen
 * to hide a caller. */
static uint32_t find_stand_in(struct twins *twins, uint32_t id, bool is_return)
{
    uint32_t twin = find_twin(twins, id, is_return);
    if (twin != NO_ID || !is_return)
        return twin == NO_ID ? id : twin;
    struct location location = *locations_get(twins->checker->locations, id);
    location.flags |= LOCATION_RETURN;
    vector_push(&twins->borrowed, locations_intern(twins->checker->locations, location));
    return vector_last(&twins->borrowed);
}

static struct id_list look_up_stack(struct twins *twins, struct id_list stack)
{
    twins->stack.count = 0;
    for (size_t i = 0; i < stack.count; i++) {
        /* Below the kernel's frames comes the instruction that was interrupted. */
        bool is_return = i > 0 && frame_role_of(twins->checker, stack.items[i - 1]) != ROLE_KERNEL;
        id_vector *known = &twins->of_location[is_return];
        uint32_t id = stack.items[i];
        vector_extend(known, (size_t)id + 1);
        if (UNLIKELY(!known->items[id]))
            known->items[id] = 1 + find_stand_in(twins, id, is_return);
        vector_push(&twins->stack, known->items[id] - 1);
    }
    return id_list_of(&twins->stack);
}

/* The reader lists each file twice: once for the text's frames, and once for their twins. Gives
 * whether any of the files is at hand. */
static bool pair_modules(struct twins *twins)
{
    const struct input *input = twins->checker->input;
    bool has_binary = false;
    for (size_t i = 1; i < input->modules.count; i++) {
        const struct module *code = &input->modules_as_seen.items[i];
        const struct module *text = code - 1;
        if (text->offsets != OFFSETS_MEANINGLESS || code->offsets != OFFSETS_IN_FILE ||
            text->path != code->path)
            continue;
        id_map_set(&twins->code_modules, input->modules.items[i - 1], input->modules.items[i]);
        has_binary |=
            modules_binary(twins->checker->locations->modules, input->modules.items[i]) != NULL;
    }
    return has_binary;
}

struct twins twins_create(struct checker *checker)
{
    struct twins twins = {checker};
    const struct input *input = checker->input;
    bool may_skip_callers =
        input->facts.stacks == STACKS_FRAME_POINTERS || input->facts.stacks == STACKS_UNCHECKED;
    if (input->facts.producer != PRODUCER_PERF || !may_skip_callers || !pair_modules(&twins))
        return twins;
    /* A repair needs to know of the text's functions, in whichever stack they come. */
    vector_foreach (sample, &input->samples)
        look_up_stack(&twins, stack_table_get(checker->stacks, sample->stack));
    return twins;
}

struct id_list twins_of_stack(struct twins *twins, struct id_list stack)
{
    return has_any(twins) ? look_up_stack(twins, stack) : stack;
}

/* A caller that is put back must be the same function as the text's frames in it, so it takes the
 * name that one of those has. That cannot be done if the name comes with a line or with inlined
 * frames, and the result is then NO_ID. */
static uint32_t name_as_in_text(struct twins *twins, uint32_t restored)
{
    struct locations *locations = twins->checker->locations;
    uint32_t index = key_pool_find(&twins->functions, &(uint64_t){function_at(twins, restored)});
    if (index == NO_ID)
        return restored;
    struct location location = *locations_get(locations, twins->originals.items[index]);
    struct given_frames given = recording_given_frames(locations->recording, location.given_frames);
    location.offset = locations_get(locations, restored)->offset;
    location.flags = locations_get(locations, restored)->flags;
    vector_push(&twins->borrowed, restored);
    return given.count == 1 && !given.items[0].line ? locations_intern(locations, location) : NO_ID;
}

void twins_translate_back(struct twins *twins, struct id_list original, struct edge_findings *found)
{
    if (!has_any(twins))
        return;
    for (size_t i = 0; i < original.count; i++)
        found->lower = found->lower == twins->stack.items[i] ? original.items[i] : found->lower;
    twins->repaired.count = 0;
    for (size_t i = 0, next = 0; i < found->repaired.count; i++) {
        uint32_t id = found->repaired.items[i];
        id = id == twins->stack.items[next] ? original.items[next++] : name_as_in_text(twins, id);
        if (id != NO_ID)
            vector_push(&twins->repaired, id);
        else if (found->fault == FAULT_NONE)
            *found = (struct edge_findings){FAULT_SKIPPED_CALLER, original.items[next - 1],
                                            .repaired = found->repaired};
    }
    bool has_more = twins->repaired.count > original.count;
    found->repaired = has_more ? id_list_of(&twins->repaired) : (struct id_list){0};
}

void twins_deinit(struct twins *twins)
{
    vector_foreach (id, &twins->borrowed)
        locations_release(twins->checker->locations, *id);
    id_map_deinit(&twins->code_modules);
    vector_deinit(&twins->of_location[false]);
    vector_deinit(&twins->of_location[true]);
    key_pool_deinit(&twins->functions);
    vector_deinit(&twins->originals);
    vector_deinit(&twins->borrowed);
    vector_deinit(&twins->stack);
    vector_deinit(&twins->repaired);
}
