#include "browse/browse.h"

const struct command browse_command = {
    .name = "browse",
    .usage = "[FOCUS] [-IGNORE]",
    .summary = "explore on the full screen",
    .details =
        "A flame graph, a call tree, the functions with their callers, and source with "
        "machine code, all of one selection. Tab changes between them, ? lists the keys, and "
        "q leaves, with the filters that were set there.",
    .examples = {"browse", "browse parse mine=on"},
    .group = COMMANDS_PICTURES,
    .arguments = TAKES_FILTERS,
    .run = browse,
};
