#include "analysis/view/call_shares.h"

#include "base/memory.h"

bool share_costs_by_calls(const link_vector *links, const value_vector *calls, value_vector *cums,
                          int64_t *values)
{
    CLEANUP(components_deinit) struct components components;
    components_init(&components, cums->count, links);
    const uint32_t *component_of = components.of_node;

    bool has_cycle = false;
    AUTO_FREE int64_t *calls_from_outside = NEW_ARRAY(int64_t, components.count);
    for (size_t i = 0; i < links->count; i++) {
        struct link link = links->items[i];
        if (component_of[link.from] != component_of[link.to])
            calls_from_outside[component_of[link.to]] += calls->items[i];
        else
            has_cycle |= link.from != link.to;
    }

    /* Components are numbered callees first, so each is complete before its callers need it. */
    AUTO_FREE int64_t *component_cums = NEW_ARRAY(int64_t, components.count);
    CLEANUP(grouping_deinit) struct grouping outgoing;
    grouping_init_by(&outgoing, cums->count, links, from);
    for (size_t i = 0; i < cums->count; i++) {
        uint32_t node = components.members.items[i];
        struct id_list own_links = grouping_items(&outgoing, node);
        for (size_t j = 0; j < own_links.count; j++) {
            uint32_t link = own_links.items[j];
            uint32_t callee = component_of[links->items[link].to];
            if (callee != component_of[node] && calls_from_outside[callee])
                values[link] = (int64_t)((long double)component_cums[callee] * calls->items[link] /
                                         calls_from_outside[callee]);
            cums->items[node] += values[link];
        }
        component_cums[component_of[node]] += cums->items[node];
    }
    return has_cycle;
}
