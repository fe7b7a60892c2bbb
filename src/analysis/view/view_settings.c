#include "analysis/view/view_settings.h"

const struct filters no_filters = {
    .frames = {"", "", "", "", "", ""},
    .tag_focus = "",
    .tag_ignore = "",
    .tag_show = "",
    .tag_hide = "",
    .tag_root = "",
    .tag_leaf = "",
    .libraries = "",
    .own = "",
};

bool filters_match_frames(const struct filters *filters)
{
    for (enum frame_filter filter = 0; filter < FRAME_FILTER_COUNT; filter++) {
        if (filters->frames[filter][0])
            return true;
    }
    return filters->mine;
}

bool filters_are_active(const struct filters *filters)
{
    return filters_match_frames(filters) || filters->tag_focus[0] || filters->tag_ignore[0];
}

bool filters_add_frames(const struct filters *filters)
{
    return filters->tag_root[0] || filters->tag_leaf[0];
}

void selection_deinit(struct selection *selection)
{
    vector_deinit(&selection->inputs);
    vector_deinit(&selection->base);
}
