/* pexplore: a text-mode profile explorer. */
#include <errno.h>
#include <locale.h>
#include <nss.h>
#include <signal.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "shell/dispatch.h"
#include "shell/messages.h"
#include "shell/prompt.h"
#include "shell/startup.h"

enum { EXIT_BAD_USAGE_OR_INPUT = 2 };

static struct error *run_action(struct session *session, const struct action *action)
{
    if (action->kind == ACTION_COMMANDS)
        return execute_text(session, action->text);
    if (action->kind == ACTION_SCRIPT && strings_equal(action->text, "-"))
        return execute_stream(session, stdin, "standard input");
    if (action->kind == ACTION_SCRIPT)
        return execute_file(session, action->text);
    struct word pattern = {action->argument, .is_quoted = true};
    struct statement report = {.name = action->text, .words = {&pattern, action->argument != NULL}};
    return execute_statement(session, &report);
}

static struct error *run_batch(struct session *session, const struct command_line *line)
{
    if (line->actions.count == 0 && !line->wants_record) {
        TRY(execute_stream(session, stdin, "standard input"));
        return session->has_run_command ? NULL : session_require_profile(session);
    }
    for (size_t i = 0; i < line->actions.count && !session->has_ended; i++)
        TRY(run_action(session, &line->actions.items[i]));
    return NULL;
}

static struct error *run(struct session *session, struct command_line *line)
{
    if (line->wants_help)
        return execute_text(session, "help usage");
    if (line->wants_version)
        return (printf("pexplore %s\n", PEXPLORE_VERSION) < 0 || fflush(stdout) != 0) &&
                       errno != EPIPE
                   ? error_from_errno(ERROR_FAILED, "cannot write")
                   : NULL;

    /* With the profile on standard input, a prompt reads from the terminal itself. */
    bool is_input_taken = names_standard_input(line);
    session->is_interactive =
        line->actions.count == 0 && isatty(is_input_taken ? STDOUT_FILENO : STDIN_FILENO);
    /* After `pexplore record COMMAND > FILE`, a prompt would write into that file. */
    session->is_interactive &= !line->wants_record || isatty(STDOUT_FILENO);
    if (line->actions.count == 0 && is_input_taken && !session->is_interactive)
        return error_create(ERROR_USAGE,
                            "the profile is on standard input, so give commands with -c");
    TRY(session_check_files(session, start_session(session, line)));
    if (session->is_interactive && is_input_taken && !freopen("/dev/tty", "re", stdin))
        return error_from_errno(ERROR_USAGE, "cannot open the terminal");
    if (session->is_interactive)
        return session->is_terminated ? NULL : prompt_run(session);
    TRY(run_batch(session, line));
    return thresholds_require_checked(&session->unchecked);
}

static int finish(struct error *error)
{
    if (!error)
        return EXIT_SUCCESS;
    enum error_kind kind = error->kind;
    error_report(error);
    if (kind == ERROR_INTERRUPTED) {
        /* A shell stops the script that ran us only if we die of the signal. */
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    return kind == ERROR_USAGE || kind == ERROR_INPUT ? EXIT_BAD_USAGE_OR_INPUT : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    memory_set_up();
    /* Names are UTF-8, and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
#ifdef STATIC_BUILD
    /* To expand ~user, glibc would load the host's name service modules, and those work only with
     * the host's own glibc. */
    __nss_configure_lookup("passwd", "files");
#endif
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    interrupt_catch();
    watch_catch_faults();

    struct session session;
    struct command_line line = {0};
    session_init(&session);
    struct error *error = command_line_parse(&line, &session, arguments + (count > 0));
    if (!error)
        error = run(&session, &line);
    command_line_deinit(&line);
    bool has_failed_command = session.has_failed_command;
    session_deinit(&session);
    return !error && has_failed_command ? EXIT_FAILURE : finish(error);
}
