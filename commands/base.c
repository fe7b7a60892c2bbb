#include "shell/command.h"
#include "shell/health.h"

static struct error *run(struct request *request)
{
    struct session *session = request->session;
    const string_vector *words = &request->words;
    AUTO_VECTOR id_vector base = {0};
    uint64_t number;
    if (slice_to_decimal(slice_of(words->items[0]), &number)) {
        vector_extend(&base, words->count);
        for (size_t i = 0; i < words->count; i++)
            TRY(session_find_profile(session, words->items[i], &base.items[i]));
    } else if (words->count > 1 || !strings_equal(words->items[0], "none")) {
        TRY(session_load_checked(session, words, &base));
        if (base.count == 0)
            return error_create(ERROR_INPUT, "%s is no profile, and so no base", words->items[0]);
    }
    session->base.count = 0;
    vector_foreach (index, &base)
        vector_push(&session->base, *index);
    session->base_sets_total = true;
    announce_profiles(session);
    return NULL;
}

const struct command base_command = {
    .name = "base",
    .usage = "N | FILE | none",
    .summary = "choose what to compare with",
    .details = "From then on, reports show changes against it, as percentages of its total, and "
               "`diff` shows before and after. The base does not count among the profiles in use, "
               "unless it is the only one.",
    .examples = {"base before.prof", "base 1", "base none"},
    .group = COMMANDS_INPUTS,
    .arguments = TAKES_FILES,
    .works_without_profile = true,
    .run = run,
};
