#include "shell/health.h"
#include "shell/request.h"

static struct error *find_base(struct session *session, const string_vector *words, id_vector *base)
{
    if (words->count == 1 && strings_equal(words->items[0], "none"))
        return NULL;
    uint64_t number;
    if (slice_to_decimal(slice_of(words->items[0]), &number))
        TRY(session_find_profiles(session, words, base));
    else
        TRY(session_load_checked(session, words, base));
    if (base->count == 0)
        return error_create(ERROR_INPUT, "%s is not a profile, so it cannot be the base",
                            words->items[0]);

    AUTO_VECTOR id_vector both = {0};
    id_vector_append(&both, id_list_of(&session->in_use));
    id_vector_append(&both, id_list_of(base));
    return session_check_comparable(session, &both);
}

static struct error *run(struct request *request)
{
    struct session *session = request->session;
    struct recording_mark mark = recording_mark(session->recording);
    AUTO_VECTOR id_vector base = {0};
    struct error *error = find_base(session, &request->words, &base);
    if (error) {
        session_roll_back(session, mark);
        return error;
    }
    session->base.count = 0;
    id_vector_append(&session->base, id_list_of(&base));
    session->base_sets_total = true;
    announce_profiles(session);
    return NULL;
}

const struct command base_command = {
    .name = "base",
    .usage = "N | FILE | none",
    .summary = "choose what to compare with",
    .details = "From then on, reports show changes against the base, as percentages of its total, "
               "and `diff` shows before and after. The base is left out of the profiles in use, "
               "unless that would leave none.",
    .examples = {"base before.prof", "base 1", "base none"},
    .group = COMMANDS_INPUTS,
    .arguments = TAKES_FILES,
    .works_without_profile = true,
    .run = run,
};
