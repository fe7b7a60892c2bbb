#include "analysis/renumbering.h"

#include "base/memory.h"

/* The nodes that have one name once their numbers are left out. */
struct family {
    const char *name; /* NULL unless the family is joined */
    uint32_t first_node;
    bool has_vanished;
    bool has_appeared;
};

/* Appends the name that the node would have if its function had no numbers. */
static void write_unnumbered_name(const struct view *view, const struct node *node,
                                  struct buffer *name)
{
    AUTO_BUFFER struct buffer function = {0};
    naming_write_unnumbered(&view->naming, view->frames, node->group, &function);
    view_write_node_name(view, buffer_text(&function), node->file, node->line, name);
}

/* Fills `family_of`, by node, with ids of `names`. Id 0 is for the nodes that have no family. */
static void find_families(const struct view *view, const struct cost *before,
                          const struct cost *after, struct blob_pool *names, uint32_t *family_of)
{
    /* Two addresses are two instructions, whatever their functions are called. */
    if (view->settings.granularity == GRANULARITY_ADDRESSES)
        return;
    AUTO_BUFFER struct buffer name = {0};
    for (size_t i = 0; i < view->nodes.count; i++) {
        const struct node *node = &view->nodes.items[i];
        bool is_on_one_side = (before[i].cum == 0) != (after[i].cum == 0);
        if (!is_on_one_side || node->group == NO_ID)
            continue;
        buffer_clear(&name);
        write_unnumbered_name(view, node, &name);
        if (!slice_equals(buffer_slice(&name), node->name))
            family_of[i] = blob_pool_intern(names, buffer_slice(&name));
    }
}

void joined_nodes_init(struct joined_nodes *joined, const struct view *view,
                       const struct cost *before, const struct cost *after, struct arena *names)
{
    size_t count = view->nodes.count;
    CLEANUP(blob_pool_deinit) struct blob_pool family_names = {0};
    AUTO_FREE uint32_t *family_of = NEW_ARRAY(uint32_t, count);
    find_families(view, before, after, &family_names, family_of);

    AUTO_FREE struct family *families = NEW_ARRAY(struct family, blob_pool_count(&family_names));
    for (uint32_t node = (uint32_t)count; node-- > 0;) {
        struct family *family = &families[family_of[node]];
        family->first_node = node;
        family->has_vanished |= before[node].cum != 0;
        family->has_appeared |= after[node].cum != 0;
    }

    for (uint32_t id = 1; id <= family_names.blobs.count; id++) {
        if (families[id].has_vanished && families[id].has_appeared)
            families[id].name = arena_copy(names, blob_pool_get(&family_names, id));
    }

    *joined = (struct joined_nodes){NEW_ARRAY(uint32_t, count), NEW_ARRAY(const char *, count)};
    for (uint32_t node = 0; node < count; node++) {
        const struct family *family = &families[family_of[node]];
        bool is_joined = family->name != NULL;
        joined->has_joined_any |= is_joined;
        joined->row_of_node[node] = is_joined ? family->first_node : node;
        joined->name_of_row[node] = is_joined ? family->name : view->nodes.items[node].name;
    }
}

void joined_nodes_deinit(struct joined_nodes *joined)
{
    free(joined->row_of_node);
    free(joined->name_of_row);
}
