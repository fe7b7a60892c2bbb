/* What a folded or callgrind export of a view has to state, so that it is judged as its inputs are.
 */
#pragma once

#include "analysis/view/view.h"
#include "formats/provenance.h"

/* `has_whole_samples` is false if the export divides a sample's value among several stacks. */
struct provenance provenance_of_view(const struct view *view, bool has_whole_samples);

/* Nobody knows which of the missing samples the filters would have left, so an export keeps as
 * large a share of them as of the others. This is that share. */
long double share_left_by_filters(const struct view *view);
