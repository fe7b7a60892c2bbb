#include "shell/prompt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/source.h"
#include "render/text.h"
#include "shell/completion.h"
#include "shell/dispatch.h"
#include "shell/messages.h"

enum { HISTORY_LINES = 2000, WIDEST_PROMPT_FILTERS = 32 };

/* readline's callbacks take no context. */
static struct {
    struct session *session;
    char *line;
    bool has_line;
} editor;

static char **complete(const char *word, int start, UNUSED int end)
{
    AUTO_FREE char *before = slice_copy((struct slice){rl_line_buffer, (size_t)start});
    struct completions completions = complete_word(editor.session, before, word);
    rl_attempted_completion_over = !completions.wants_files;
    string_vector *words = &completions.words;
    if (words->count == 0)
        return NULL;

    /* readline wants the common prefix first, and then the choices. */
    size_t common = strlen(words->items[0]);
    vector_foreach (choice, words) {
        size_t same = 0;
        while (same < common && (*choice)[same] == words->items[0][same])
            same++;
        common = same;
    }
    bool extends_word = strncmp(words->items[0], word, strlen(word)) == 0 && common >= strlen(word);
    char **matches = NEW_ARRAY(char *, words->count + 2);
    memcpy(matches + (words->count > 1), words->items, words->count * sizeof *matches);
    if (words->count > 1)
        matches[0] =
            extends_word ? slice_copy((struct slice){matches[1], common}) : string_copy(word);
    rl_completion_suppress_append = slice_ends_with(slice_of(matches[0]), "=");
    vector_deinit(words);
    return matches;
}

static void take_line(char *line)
{
    editor.line = line;
    editor.has_line = true;
    rl_callback_handler_remove();
}

static void discard_typed_line(void)
{
    interrupt_clear();
    rl_free_line_state();
    rl_callback_sigcleanup();
    fputs("^C\n", rl_outstream);
    rl_callback_handler_remove();
}

static void wake_up(UNUSED int signal_number)
{
}

/* readline handles no signals while read_line waits for a key. These handlers only end that wait,
 * so that the line is drawn again. */
static void wake_on_resize_and_resume(void)
{
    struct sigaction action = {.sa_handler = wake_up, .sa_flags = SA_RESTART};
    sigaction(SIGWINCH, &action, NULL);
    sigaction(SIGCONT, &action, NULL);
}

/* Sets the terminal up again and redraws the line, after a resize or after Ctrl-Z and `fg`. */
static void reset_terminal(void)
{
    rl_deprep_terminal();
    rl_prep_terminal(true);
    rl_clear_visible_line();
    rl_reset_screen_size();
    rl_forced_update_display();
}

/* Returns NULL at the end of input. readline's own loop would swallow Ctrl-C, so this loop waits
 * for input, and passes it to readline's callback interface. */
static char *read_line(const char *prompt)
{
    sigset_t interrupts;
    sigset_t usual;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    editor.line = NULL;
    editor.has_line = false;
    rl_reset_screen_size();
    rl_callback_handler_install(prompt, take_line);
    while (!editor.has_line) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        pthread_sigmask(SIG_BLOCK, &interrupts, &usual);
        int ready = interrupt_pending() ? 0 : ppoll(&input, 1, NULL, &usual);
        bool has_failed = ready < 0 && errno != EINTR;
        pthread_sigmask(SIG_SETMASK, &usual, NULL);
        if (interrupt_pending()) {
            discard_typed_line();
            rl_callback_handler_install(prompt, take_line);
        } else if (has_failed) {
            take_line(NULL);
        } else if (ready > 0) {
            rl_callback_read_char();
        } else {
            reset_terminal();
        }
    }
    return editor.line;
}

/* The prompt shows the filters, as in "(pexplore focus=parse) ", so that none is forgotten. */
static char *make_prompt(const struct session *session)
{
    AUTO_BUFFER struct buffer filters = {0};
    if (session->base.count)
        buffer_add_text(&filters, " diff");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if ((option_table[id].traits & (OPTION_IS_FILTER | OPTION_SHOWS_IN_PROMPT)) &&
            option_is_changed(&session->options, id)) {
            buffer_format(&filters, " %s=", option_table[id].name);
            text_add_printable(&filters, slice_of(session->options.spelt[id]));
        }
    }
    struct slice shown = text_head(buffer_slice(&filters), WIDEST_PROMPT_FILTERS);
    return string_format("(pexplore%.*s%s) ", SLICE_PRINTF(shown),
                         shown.size < filters.size ? ".." : "");
}

/* Reads the history, and returns the path of its file; NULL if there is nowhere to keep one. */
static char *open_history(void)
{
    AUTO_FREE char *directory = path_user_directory("XDG_STATE_HOME", ".local/state");
    struct error *error = directory ? path_create_directories(directory) : NULL;
    char *path = directory && !error ? path_join(directory, "history") : NULL;
    error_destroy(error);
    stifle_history(HISTORY_LINES);
    if (path && read_history(path) == ENOENT)
        write_history(path);
    else if (path)
        history_truncate_file(path, HISTORY_LINES);
    return path;
}

static bool holds_password(const char *line)
{
    for (const char *at = strstr(line, "http"); at; at = strstr(at + 1, "http")) {
        AUTO_FREE char *url = slice_copy((struct slice){at, strcspn(at, " \t")});
        AUTO_FREE char *shown = source_display_name(url);
        if (!strings_equal(url, shown))
            return true;
    }
    return false;
}

/* Each line is saved at once, so that several prompts share one history. */
static void remember(const char *line, const char *history_path)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!line[strspn(line, " \t")] || (last && strings_equal(last->line, line)))
        return;
    add_history(line);
    if (history_path && !holds_password(line))
        append_history(1, history_path);
}

struct error *prompt_run(struct session *session)
{
    editor.session = session;
    rl_readline_name = "pexplore";
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    rl_catch_signals = 0;
    rl_change_environment = 0;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = COMPLETION_WORD_BREAKS;
    rl_initialize();
    wake_on_resize_and_resume();
    AUTO_FREE char *history_path = open_history();

    if (session->in_use.count)
        note("Try top, browse or coverage; help lists the rest.");
    else
        note("No profile yet: %s. Use `record COMMAND`, `load FILE`, or `help`.",
             session->why_no_profile ? session->why_no_profile : "none was named");
    while (!session->has_ended) {
        interrupt_clear();
        AUTO_FREE char *prompt = make_prompt(session);
        AUTO_FREE char *line = read_line(prompt);
        if (!line)
            break;
        remember(line, history_path);
        struct error *error = execute_text(session, line);
        if (error && error->kind == ERROR_INTERRUPTED)
            fputs("\n", rl_outstream); /* after the terminal's own ^C */
        error_report(error);
    }
    return NULL;
}
