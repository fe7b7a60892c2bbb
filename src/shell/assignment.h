/* The statements that set options, in all their spellings: `focus=x`, `focus x`, `noinlines`,
 * `cum`, `alloc_space` and `:`. */
#pragma once

#include "shell/grammar.h"
#include "shell/session.h"

MUST_CHECK struct error *execute_assignment(struct session *session,
                                            const struct statement *statement);

/* Sets the option called `name`, or the one that has `name` as a bare choice, as sort has `cum`.
 * `value` is NULL if the word stood alone. If `name` is neither, it only sets `*is_known` to
 * false. */
MUST_CHECK struct error *assign_by_name(struct session *session, struct options *options,
                                        const char *name, const char *value, bool *is_known);

/* Selects a sample type by "NAME", "total_NAME" or "mean_NAME". */
MUST_CHECK struct error *assign_sample_type(struct session *session, struct options *options,
                                            const char *word);

/* Fails if the option's value cannot work on the profiles in use. If none is in use, every value
 * passes. */
MUST_CHECK struct error *check_option(struct session *session, const struct options *options,
                                      enum option_id id);

/* The same for all the options that differ from `old`. */
MUST_CHECK struct error *check_options(struct session *session, const struct options *options,
                                       const struct options *old);
