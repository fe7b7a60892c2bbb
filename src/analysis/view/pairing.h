/* Two runs of one program may have other names for the same thing: a lambda has another number, a
 * thread another id, the binary another file name. A comparison would then show one as vanished and
 * the other as new. Pairing gives them one node, so that every report on the view agrees.
 *
 * These need the view's samples, and do nothing if it has no base. This header is private to view/.
 */
#pragma once

#include "analysis/view/view.h"

/* Sets the view's `paired_modules` and `current_frames`, and joins groups of its naming. */
void view_pair_functions(struct view *view);

/* Maps the frames of tagroot and tagleaf that pair up to one node. */
void view_pair_labels(struct view *view);

/* What the inputs call a module of the base, or else `name` itself. Both are strings of the frames.
 */
static inline uint32_t view_paired_module(const struct view *view, uint32_t name)
{
    return name < view->paired_modules.count ? view->paired_modules.items[name] : name;
}
