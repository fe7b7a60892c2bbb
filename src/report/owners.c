#include "report/owners.h"

static const char *const owner_names[OWNER_COUNT] = {
    [OWNER_USER] = "own",
    [OWNER_STANDARD_LIBRARY] = "standard library",
    [OWNER_DEPENDENCY] = "dependencies",
    [OWNER_RUNTIME] = "runtime",
    [OWNER_KERNEL] = "kernel",
    [OWNER_UNKNOWN] = "unknown",
};

/* The functions of one owner that have the same evidence. */
struct holding {
    uint32_t owner;
    uint32_t evidence;
};

struct holdings {
    struct blob_pool texts;
    KEY_POOL(struct holding) all;
    struct cost *costs;
};

static void holdings_deinit(struct holdings *holdings)
{
    blob_pool_deinit(&holdings->texts);
    key_pool_deinit(&holdings->all);
    free(holdings->costs);
}

static struct error *sum_holdings(struct holdings *holdings, const struct view *view)
{
    AUTO_FREE uint32_t *of_frame = NEW_ARRAY(uint32_t, view->frame_map.count);
    for (size_t i = 0; i < view->frames->all.count; i++) {
        struct ownership ownership = view->owners[view->frames->all.items[i].function];
        struct holding holding = {ownership.owner,
                                  blob_pool_intern(&holdings->texts, ownership.evidence)};
        of_frame[i] = key_pool_intern(&holdings->all, &holding);
    }
    struct buckets buckets = {of_frame, MAX(holdings->all.count, 1)};
    return tally_buckets(view, &view->values, buckets, &holdings->costs);
}

static int compare_costliest_first(const void *first, const void *second, void *context)
{
    const struct holdings *holdings = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int result = COMPARE(llabs(holdings->costs[b].cum), llabs(holdings->costs[a].cum));
    return result ? result
                  : strcmp(blob_pool_text(&holdings->texts, holdings->all.items[a].evidence),
                           blob_pool_text(&holdings->texts, holdings->all.items[b].evidence));
}

static struct owner_row make_row(struct report *report, const struct holdings *holdings,
                                 enum owner owner)
{
    struct owner_row row = {.name = owner_names[owner]};
    AUTO_VECTOR id_vector held = {0};
    for (uint32_t i = 0; i < holdings->all.count; i++) {
        if (holdings->all.items[i].owner == owner && holdings->costs[i].cum) {
            vector_push(&held, i);
            row.flat += holdings->costs[i].flat;
        }
    }
    vector_sort_with(&held, compare_costliest_first, holdings);
    row.evidence_count = MIN(held.count, MOST_OWNER_EVIDENCE);
    row.has_more_evidence = held.count > row.evidence_count;
    for (size_t i = 0; i < row.evidence_count; i++) {
        uint32_t text = holdings->all.items[held.items[i]].evidence;
        row.evidence[i] = arena_copy(&report->storage, blob_pool_get(&holdings->texts, text));
    }
    return row;
}

struct error *report_add_owners(struct report *report, struct query query, struct owner_rows *rows)
{
    struct view_settings settings = {
        .filters = no_filters,
        .naming = query.settings.naming,
        .sample_index = query.settings.sample_index,
    };
    settings.filters.libraries = query.settings.filters.libraries;
    settings.filters.own = query.settings.filters.own;
    struct selection selection = {.inputs = query.selection.inputs};
    struct view *view = &report->view;
    TRY(view_init(view, query.resolution, &selection, &settings, VIEW_OWNERS));
    report->amounts = amounts_of(&view->measure, view->total, query.unit, 1);

    CLEANUP(holdings_deinit) struct holdings holdings = {0};
    TRY(sum_holdings(&holdings, view));
    for (enum owner owner = 0; owner < OWNER_COUNT; owner++) {
        struct owner_row row = make_row(report, &holdings, owner);
        if (row.evidence_count)
            rows->items[rows->count++] = row;
    }
    return NULL;
}
