#include "resolve/stacks/rebuilt_binaries.h"

#include "base/memory.h"
#include "symbolize/code/call_site.h"

/* An upgrade moves only some functions of a library, so most stacks through it still look right. */
#define TOLERANCE_FOR_REPLACEMENTS 0.05

/* In a rebuilt file, an old return address rarely follows a call. So if it does follow one, into
 * another module, that one has changed, unless it is proven to be the file that ran. */
static uint32_t module_to_blame(const struct checker *checker, const struct edge_findings *found)
{
    const struct location_symbol *upper = locations_symbol(checker->locations, found->upper);
    uint32_t lower_module = locations_get(checker->locations, found->lower)->module;
    uint64_t target;
    if (call_before(upper->binary, upper->address + 1, &target) == CALL_NONE ||
        modules_binary_is_proven(checker->locations->modules, lower_module))
        return locations_get(checker->locations, found->upper)->module;
    return lower_module;
}

void contradictions_add(struct contradictions *all, const struct checker *checker, size_t sample,
                        const struct edge_findings *found)
{
    double weight = (double)sample_weight(checker->input, sample);
    all->total += weight;
    if (found->fault != FAULT_IMPOSSIBLE_CALL)
        return;
    uint32_t module = module_to_blame(checker, found);
    uint32_t id = key_pool_intern(&all->modules, &module);
    vector_extend(&all->weights, all->modules.count);
    all->weights.items[id] += weight;
}

bool refuse_rebuilt_binaries(const struct contradictions *all, struct checker *checker)
{
    bool has_refused = false;
    for (size_t i = 0; i < all->modules.count; i++) {
        double percent = all->total > 0 ? 100 * all->weights.items[i] / all->total : 0;
        double tolerated = tolerated_stack_percent(checker->input);
        if (modules_binary_is_replacement(checker->locations->modules, all->modules.items[i]))
            tolerated *= TOLERANCE_FOR_REPLACEMENTS;
        if (percent <= tolerated)
            continue;
        AUTO_FREE char *objection = string_format(
            "in %.3g%% of the profile, its calls do not lead to the functions that were sampled",
            percent);
        has_refused |=
            modules_refuse_binary(checker->locations->modules, all->modules.items[i], objection);
    }
    return has_refused;
}

void contradictions_deinit(struct contradictions *all)
{
    key_pool_deinit(&all->modules);
    vector_deinit(&all->weights);
}
