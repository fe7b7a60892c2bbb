#include "shell/startup.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/source.h"
#include "shell/assignment.h"
#include "shell/command.h"
#include "shell/health.h"
#include "shell/messages.h"

static const char *const usual_names[] = {"cpu.prof", "perf.data", "gmon.out"};

bool names_standard_input(const struct command_line *line)
{
    return string_vector_has(&line->files, "-") || string_vector_has(&line->base_files, "-");
}

/* Waits for a pipe to bring something or to end. */
static bool standard_input_has_data(void)
{
    struct stat status;
    int waiting = 0;
    return fstat(STDIN_FILENO, &status) == 0 && !S_ISCHR(status.st_mode) &&
           poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) > 0 &&
           ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting != 0;
}

/* Commands that only ask for help, or that load a profile first, wait for no other. */
static bool needs_unnamed_profile(const struct command_line *line)
{
    vector_foreach (action, &line->actions) {
        if (action->kind != ACTION_COMMANDS)
            return true;
        for (const char *rest = action->text; *rest;) {
            CLEANUP(statement_deinit) struct statement statement = {0};
            struct error *error = statement_parse(&rest, &statement);
            const struct command *command =
                statement.name && !error ? command_find(statement.name) : NULL;
            error_destroy(error);
            if (command != &help_command)
                return command != &load_command;
        }
    }
    return line->actions.count == 0;
}

static void find_unnamed_profile(struct session *session, const struct command_line *line,
                                 string_vector *files)
{
    if (!needs_unnamed_profile(line))
        return;
    if (line->actions.count && !names_standard_input(line) && standard_input_has_data()) {
        vector_push(files, string_copy("-"));
        return;
    }
    AUTO_BUFFER struct buffer found = {0};
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(usual_names); i++) {
        if (access(usual_names[i], F_OK) == 0) {
            buffer_add_item(&found, ", ", usual_names[i]);
            count++;
        }
    }
    if (count == 1) {
        note("Opening %s", buffer_text(&found));
        vector_push(files, buffer_release(&found));
    } else if (count > 1) {
        session->why_no_profile =
            string_format("this folder has %s; name one", buffer_text(&found));
    } else if (line->files.count) {
        session->why_no_profile =
            string_format("%s holds only names; name its profile too", line->files.items[0]);
    }
}

static void ask_urls_for_seconds(struct command_line *line)
{
    vector_foreach (file, &line->files) {
        if (line->seconds && source_is_url(*file)) {
            AUTO_FREE char *url = *file;
            *file =
                string_format("%s%cseconds=%s", url, strchr(url, '?') ? '&' : '?', line->seconds);
        }
    }
}

struct error *open_inputs(struct session *session, struct command_line *line)
{
    ask_urls_for_seconds(line);
    TRY(session_load(session, &line->files, &session->in_use));
    if (session->in_use.count == 0) {
        CLEANUP(string_vector_deinit) string_vector files = {0};
        find_unnamed_profile(session, line, &files);
        TRY(session_load(session, &files, &session->in_use));
    }
    TRY(session_load(session, &line->base_files, &session->base));
    if (line->base_files.count && session->base.count == 0)
        return error_create(ERROR_USAGE, "%s is no profile, and so no base",
                            line->base_files.items[0]);

    struct options defaults;
    options_init(&defaults);
    if (line->sample_type)
        TRY(error_as(ERROR_USAGE,
                     assign_sample_type(session, &session->options, line->sample_type)));
    TRY(error_as(ERROR_USAGE, check_options(session, &session->options, &defaults)));
    announce_profiles(session);
    TRY(check_health(session, &session->in_use));
    return check_health(session, &session->base);
}
