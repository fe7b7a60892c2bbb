/* The statements that set options, in all their spellings: `focus=x`, `focus x`, `noinlines`,
 * `cum`, `alloc_space` and `:`. */
#pragma once

#include "shell/grammar.h"
#include "shell/session.h"

MUST_CHECK struct error *execute_assignment(struct session *session,
                                            const struct statement *statement);

/* Sets an option by its name or one of its values. `value` is NULL for a bare word.
 * Sets `*is_known` to false, and does nothing, if the name means neither. */
MUST_CHECK struct error *assign_by_name(struct session *session, struct options *options,
                                        const char *name, const char *value, bool *is_known);

/* Selects a sample type by "NAME", "total_NAME" or "mean_NAME". */
MUST_CHECK struct error *assign_sample_type(struct session *session, struct options *options,
                                            const char *word);

/* Fails if the option's value cannot work on the profiles in use. Without any, every value passes.
 */
MUST_CHECK struct error *check_option(struct session *session, const struct options *options,
                                      enum option_id id);

/* The same for all the options that differ from `old`. */
MUST_CHECK struct error *check_options(struct session *session, const struct options *options,
                                       const struct options *old);
