#include "shell/health.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct session *session = request->session;
    AUTO_VECTOR id_vector chosen = {0};
    TRY(session_find_profiles(session, &request->words, &chosen));
    TRY(session_check_comparable(session, &chosen));
    session->in_use.count = 0;
    id_vector_append(&session->in_use, id_list_of(&chosen));
    announce_profiles(session);
    return NULL;
}

const struct command use_command = {
    .name = "use",
    .usage = "N... | all",
    .summary = "choose the profiles to report on",
    .details = "Takes the numbers that `profiles` shows. Several are merged.",
    .examples = {"use 1", "use all"},
    .group = COMMANDS_INPUTS,
    .arguments = TAKES_WORDS,
    .works_without_profile = true,
    .run = run,
};
