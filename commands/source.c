#include "shell/dispatch.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    vector_foreach (path, &request->words)
        TRY(execute_file(request->session, *path));
    return NULL;
}

const struct command source_command = {
    .name = "source",
    .usage = "FILE",
    .summary = "run the commands in a file",
    .details = "Stops at the first command that fails. ~/.config/pexplore/init is run in this way "
               "when an interactive session starts, but never in batch use.",
    .examples = {"source checks.txt"},
    .group = COMMANDS_SESSION,
    .arguments = TAKES_FILES,
    .works_without_profile = true,
    .runs_commands = true,
    .run = run,
};
