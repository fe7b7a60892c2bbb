#include "shell/request.h"

static struct error *run(struct request *request)
{
    request->session->has_ended = true;
    return NULL;
}

const struct command quit_command = {
    .name = "quit",
    .aliases = {"exit", "q"},
    .usage = "",
    .summary = "leave",
    .details = "Ctrl-D does the same. Ctrl-C ends only the running command.",
    .examples = {"quit"},
    .group = COMMANDS_SESSION,
    .works_without_profile = true,
    .run = run,
};
