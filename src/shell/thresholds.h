/* A threshold is never ignored: exit status 0 means that it was checked, and that it held. */
#pragma once

#include "shell/options.h"

/* The thresholds that were set and that no command has checked since. A zeroed one has none. */
struct unchecked_thresholds {
    const char *values[OPTION_COUNT]; /* as they were spelt; NULL for every other option */
};

/* `option` may be NULL. */
bool option_is_threshold(const struct option *option);

/* An empty value resets an option, but is also what a shell makes of a variable that is not set.
 * `option` and `value` may be NULL. */
MUST_CHECK struct error *refuse_empty_threshold(const struct option *option, const char *value);

/* Call this when the user changes the options from `old` to `options`. */
void thresholds_note_change(struct unchecked_thresholds *unchecked, const struct options *options,
                            const struct options *old);

/* Call this before a command runs with `options`. Fails if a threshold was given to this command
 * alone, and so differs from the session's, although it is another command that checks it. */
MUST_CHECK struct error *thresholds_note_command(struct unchecked_thresholds *unchecked,
                                                 const char *command, const struct options *options,
                                                 const struct options *of_session);

/* Call this at the end of a batch. */
MUST_CHECK struct error *thresholds_require_checked(const struct unchecked_thresholds *unchecked);
