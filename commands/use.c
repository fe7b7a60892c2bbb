#include "shell/command.h"
#include "shell/health.h"

static struct error *run(struct request *request)
{
    struct session *session = request->session;
    AUTO_KEY_POOL KEY_POOL(uint32_t) chosen = {0};
    vector_foreach (word, &request->words) {
        bool is_all = strings_equal(*word, "all");
        uint32_t index = 0;
        if (!is_all)
            TRY(session_find_profile(session, *word, &index));
        for (uint32_t end = is_all ? (uint32_t)session->recording->inputs.count : index + 1;
             index < end; index++)
            key_pool_intern(&chosen, &index);
    }
    session->in_use.count = 0;
    vector_foreach (index, &chosen)
        vector_push(&session->in_use, *index);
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
