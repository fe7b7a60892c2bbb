#include "analysis/renumbered.h"

#include "base/memory.h"

struct family {
    uint32_t node; /* the first member's */
    bool has_vanished;
    bool has_appeared;
};

static bool is_renumbered(const struct family *family)
{
    return family->has_vanished && family->has_appeared;
}

/* Takes out "#2", "@12:5", and a qualifier's ":12" and "#1f0c". The caller frees the result. */
static char *without_numbers(const char *name)
{
    const char *qualifier = strstr(name, " [");
    struct buffer kept = {0};
    for (const char *at = name; *at; at++) {
        bool is_in_qualifier = qualifier && at > qualifier;
        const char *digits = is_in_qualifier ? "0123456789abcdef:" : "0123456789:";
        size_t size = *at == '#' || *at == '@' || (is_in_qualifier && *at == ':')
                          ? strspn(at + 1, digits)
                          : 0;
        if (size && at[size + 1] && strchr("}],", at[size + 1]))
            at += size;
        else
            buffer_add_byte(&kept, *at);
    }
    struct slice text = buffer_slice(&kept);
    if (slice_take_suffix(&text, " []"))
        buffer_resize(&kept, text.size);
    return buffer_release(&kept);
}

bool view_join_renumbered(struct view *view, const comparison *rows)
{
    CLEANUP(blob_pool_deinit) struct blob_pool names = {0};
    AUTO_FREE struct family *families = NEW_ARRAY(struct family, rows->count + 1);
    AUTO_FREE uint32_t *family_of = NEW_ARRAY(uint32_t, view->nodes.count);
    vector_foreach (row, rows) {
        const struct node *node = &view->nodes.items[row->node];
        if ((row->cum.before && row->cum.after) || node->group == NO_ID)
            continue;
        AUTO_FREE char *name = without_numbers(node->name);
        if (strings_equal(name, node->name))
            continue;
        family_of[row->node] = blob_pool_intern(&names, slice_of(name));
        struct family *family = &families[family_of[row->node]];
        if (!family->has_vanished && !family->has_appeared)
            family->node = row->node;
        family->has_vanished |= row->cum.before != 0;
        family->has_appeared |= row->cum.after != 0;
    }

    bool any = false;
    for (uint32_t id = 1; id <= names.blobs.count; id++) {
        if (!is_renumbered(&families[id]))
            continue;
        view->nodes.items[families[id].node].name =
            arena_copy(&view->storage, blob_pool_get(&names, id));
        any = true;
    }
    vector_foreach (step, &view->steps) {
        const struct family *family = &families[family_of[step->node]];
        if (is_renumbered(family))
            step->node = family->node;
    }
    return any;
}
