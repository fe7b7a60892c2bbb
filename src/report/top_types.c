#include "report/top_types.h"

static void deinit(struct report *report)
{
    struct top_types_report *all = (struct top_types_report *)report;
    for (size_t i = 1; i < all->tops.count; i++)
        report_destroy(&all->tops.items[i]);
    vector_deinit(&all->tops);
    vector_deinit(&all->rows);
}

typedef VECTOR(struct note) note_vector;

static void add_unless_known(note_vector *notes, struct note added)
{
    vector_foreach (note, notes) {
        if (strings_equal(note->text, added.text))
            return;
    }
    vector_push(notes, added);
}

/* The totals, which are the first header lines, stay together. */
static void join_notes(struct top_types_report *all)
{
    AUTO_VECTOR note_vector notes = {0};
    vector_foreach (top, &all->tops) {
        vector_foreach (note, &(*top)->notes) {
            add_unless_known(&notes, *note);
            if (note->kind == NOTE_HEADER)
                break;
        }
    }
    vector_foreach (top, &all->tops) {
        vector_foreach (note, &(*top)->notes)
            add_unless_known(&notes, *note);
    }
    all->first.report.notes.count = 0;
    vector_foreach (note, &notes)
        vector_push(&all->first.report.notes, *note);
}

static void join_rows(struct top_types_report *all, size_t most)
{
    size_t type_count = all->tops.count;
    AUTO_KEY_POOL KEY_POOL(uint64_t) keys = {0};
    for (size_t type = 0; type < type_count; type++) {
        const struct top_report *top = (const struct top_report *)all->tops.items[type];
        for (const struct function_row *row = top->rows; row < top->rows + top->row_count; row++) {
            uint32_t index = key_pool_intern(&keys, &row->node->key);
            if (index >= most)
                continue;
            if (index == all->rows.count) {
                struct cost *costs = REPORT_ARRAY(&all->first.report, struct cost, type_count);
                vector_push(&all->rows, (struct top_types_row){
                                            row->node, memset(costs, 0, type_count * sizeof *costs),
                                            row->calls});
            }
            all->rows.items[index].costs[type] = row->cost;
        }
    }
    report_limit(&all->first.report, keys.count, most, "rows");
}

struct error *top_types_report_create(struct report **report, struct query query,
                                      const string_vector *types, struct trim_settings trim)
{
    struct top_types_report *all = NEW_REPORT(struct top_types_report, report, deinit);
    size_t most = trim.node_count;
    trim.node_count = SIZE_MAX;
    all->order = trim.order;
    vector_foreach (type, types) {
        query.settings.sample_index = arena_copy(&all->first.report.storage, slice_of(*type));
        vector_push(&all->tops, *report);
        TRY(type == types->items ? top_report_fill(&all->first, query, trim)
                                 : top_report_create(&vector_last(&all->tops), query, trim));
    }
    join_notes(all);
    join_rows(all, most);
    return NULL;
}
