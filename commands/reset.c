#include "shell/request.h"

static struct error *run(struct request *request)
{
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if (!(option->traits & OPTION_SURVIVES_RESET))
            option_reset(&request->session->options, option);
    }
    return NULL;
}

const struct command reset_command = {
    .name = "reset",
    .usage = "",
    .summary = "put the options back to their defaults",
    .details = "Keeps the profiles, the base, and the set-up options: format, and where files are "
               "looked for.",
    .examples = {"reset"},
    .group = COMMANDS_SESSION,
    .works_without_profile = true,
    .run = run,
};
