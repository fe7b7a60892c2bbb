/* A series is the dumps of one process, oldest first. Each holds all that the process had then, so
 * a report shows one of them and never their sum. */
#pragma once

#include "analysis/view/window.h"
#include "profile/recording.h"

/* An input, and where it stands in its series. Any input that is no dump is a series by itself. */
struct series_member {
    uint32_t input;  /* an index into the recording's inputs */
    uint32_t number; /* from 1 */
    uint32_t count;  /* of the members of its series */
    /* Nanoseconds since the first member, or else how many members precede it. */
    int64_t position;
    bool has_clock;
};

typedef VECTOR(struct series_member) member_vector;

/* Appends all the inputs, one series after the other. */
void series_arrange(const struct recording *recording, struct id_list inputs,
                    member_vector *members);

/* The positions of the series that starts with `first` that the window takes. */
MUST_CHECK struct error *series_window(const struct recording *recording,
                                       const struct series_member *first,
                                       const struct window *window, struct interval *positions);

/* Appends the inputs that a report adds up: the last dump of each series in the window, and every
 * other input. They stay in the order of `inputs`. */
MUST_CHECK struct error *series_choose(const struct recording *recording, struct id_list inputs,
                                       const struct window *window, member_vector *chosen);

/* The same with no window, for just the indexes. */
void series_choose_last(const struct recording *recording, struct id_list inputs,
                        id_vector *chosen);
