#include "resolve/stacks/depth_limit.h"

#include "resolve/stacks/roots.h"

enum { SMALLEST_LIMIT = 16 };

typedef KEY_POOL(uintptr_t) function_set;

static struct id_list stack_at(const struct checker *checker, size_t sample)
{
    return stack_table_get(checker->stacks, checker->input->samples.items[sample].stack);
}

/* Equal for the locations of one function, since they share its name. */
static uintptr_t function_of(struct checker *checker, uint32_t location)
{
    const char *name = locations_symbol(checker->locations, location)->name;
    return name ? (uintptr_t)name : location;
}

static uintptr_t root_function(struct checker *checker, struct id_list stack)
{
    return function_of(checker, stack.items[stack.count - 1]);
}

static bool is_ever_called(struct checker *checker, uintptr_t function)
{
    for (size_t sample = 0; sample < checker->input->samples.count; sample++) {
        struct id_list stack = stack_at(checker, sample);
        for (size_t i = 0; i + 1 < stack.count; i++) {
            if (function_of(checker, stack.items[i]) == function)
                return true;
        }
    }
    return false;
}

static int64_t weight_of(const struct input *input, size_t sample)
{
    return llabs(value_at(&input->columns.items[input->default_column].values, sample));
}

/* Cut stacks all have the same depth, and odd roots: functions in which no shorter stack ends. So
 * the deepest stacks count as cut if those with odd roots outweigh the stacks that are one frame
 * shorter. If there is only one odd root, some stack must also show that it has a caller. */
static bool is_pile_up(struct checker *checker, size_t depth)
{
    const struct input *input = checker->input;
    AUTO_KEY_POOL function_set usual_roots = {0};
    int64_t excess = 0;
    for (size_t sample = 0; sample < input->samples.count; sample++) {
        struct id_list stack = stack_at(checker, sample);
        if (stack.count > 0 && stack.count < depth)
            key_pool_intern(&usual_roots, &(uintptr_t){root_function(checker, stack)});
        if (stack.count == depth - 1)
            excess -= weight_of(input, sample);
    }
    AUTO_KEY_POOL function_set odd_roots = {0};
    for (size_t sample = 0; sample < input->samples.count; sample++) {
        struct id_list stack = stack_at(checker, sample);
        if (stack.count < depth || root_fault(checker, stack) == FAULT_NONE)
            continue;
        uintptr_t root = root_function(checker, stack);
        if (key_pool_find(&usual_roots, &root) == NO_ID) {
            key_pool_intern(&odd_roots, &root);
            excess += weight_of(input, sample);
        }
    }
    if (excess <= 0 || odd_roots.count == 0)
        return false;
    return odd_roots.count > 1 ||
           (usual_roots.count && is_ever_called(checker, odd_roots.items[0]));
}

uint32_t infer_depth_limit(struct checker *checker)
{
    size_t depth = 0;
    for (size_t sample = 0; sample < checker->input->samples.count; sample++)
        depth = MAX(depth, stack_at(checker, sample).count);
    bool is_limit =
        depth >= SMALLEST_LIMIT && checker->input->columns.count && is_pile_up(checker, depth);
    return is_limit ? (uint32_t)depth : 0;
}
