/* Which sample types measure the same thing, although formats and machines name them differently.
 */
#pragma once

#include "profile/recording.h"

/* The column that a user means by this name, or NULL. The exact name wins over a synonym, such as
 * cpu for cpu-clock, or cycles for cycles:P. */
const struct column *column_named(const struct recording *recording, const struct input *input,
                                  const char *name);

/* The column of `input` that can be added to a column of `owner`, or compared with it; or NULL.
 *
 * An event of one PMU, such as cpu_core/cycles/, stands for the whole event if its input has that
 * on no other PMU. It then goes with the other input's sum over all PMUs, unless `asked_name`, by
 * which the user chose the column, names the PMU. */
const struct column *column_like(const struct recording *recording, const struct input *input,
                                 const struct input *owner, const struct column *column,
                                 const char *asked_name);
