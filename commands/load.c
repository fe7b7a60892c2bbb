#include "shell/health.h"
#include "shell/request.h"

static bool share_a_sample_type(const struct session *session)
{
    AUTO_VECTOR name_vector types = {0};
    shared_sample_types(session->recording, id_list_of(&session->in_use), &types);
    return types.count > 0;
}

static struct error *run(struct request *request)
{
    struct session *session = request->session;
    AUTO_VECTOR id_vector loaded = {0};
    TRY(session_load_checked(session, &request->words, &loaded));
    size_t before = session->in_use.count;
    vector_foreach (index, &loaded)
        vector_push(&session->in_use, *index);
    if (before && loaded.count && !share_a_sample_type(session)) {
        note("The new profile measures something else, so it is used alone; see `profiles`.");
        memcpy(session->in_use.items, loaded.items, loaded.count * sizeof *loaded.items);
        session->in_use.count = loaded.count;
    }
    announce_profiles(session);
    return NULL;
}

const struct command load_command = {
    .name = "load",
    .usage = "FILE...",
    .summary = "add profiles, binaries or perf maps",
    .details =
        "Takes what the command line takes: files, folders and URLs. New profiles are merged "
        "with those in use; `use` picks among them.",
    .examples = {"load second.prof", "load runs/*.prof", "load ./unstripped-binary"},
    .group = COMMANDS_INPUTS,
    .arguments = TAKES_FILES,
    .works_without_profile = true,
    .loads_profiles = true,
    .run = run,
};
