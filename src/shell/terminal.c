#include "shell/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/subprocess.h"

enum { USUAL_COLUMNS = 80, USUAL_ROWS = 24, FILE_COLUMNS = 100 };
enum { FEWEST_COLUMNS = 20, MOST_COLUMNS = 10000 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

struct terminal_size terminal_size(void)
{
    struct winsize window = {0};
    bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0;
    uint64_t columns = window.ws_col;
    if (!columns && !slice_to_decimal(slice_of(variable("COLUMNS")), &columns))
        columns = is_terminal ? USUAL_COLUMNS : FILE_COLUMNS;
    return (struct terminal_size){
        .columns = MAX(MIN(columns, MOST_COLUMNS), FEWEST_COLUMNS),
        .rows = window.ws_row ? window.ws_row : USUAL_ROWS,
    };
}

/* The process ignores the user's locale, so only the environment tells what the terminal takes. */
static bool user_locale_is_utf8(void)
{
    const char *locale = variable("LC_ALL");
    locale = locale[0] ? locale : variable("LC_CTYPE");
    locale = locale[0] ? locale : variable("LANG");
    return strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8");
}

void terminal_describe(struct output *output)
{
    output->is_terminal = isatty(STDOUT_FILENO);
    bool is_capable = output->is_terminal && !strings_equal(variable("TERM"), "dumb");
    output->has_color = is_capable && !variable("NO_COLOR")[0];
    output->has_unicode = is_capable && user_locale_is_utf8();
}

static bool fits_screen(struct slice text)
{
    size_t rows = terminal_size().rows;
    size_t lines = 0;
    for (struct slice line; lines < rows && slice_take_line(&text, &line);)
        lines++;
    return lines < rows;
}

struct error *terminal_page(struct slice text)
{
    const char *chosen = getenv("PAGER");
    if (fits_screen(text) || (chosen && !chosen[0]) ||
        (!chosen && strings_equal(variable("TERM"), "dumb")))
        return descriptor_write(STDOUT_FILENO, text);

    /* As in git: less is to pass colours through, and leave the text on the screen. */
    setenv("LESS", "FRX", false);
    const char *const less[] = {"less", NULL};
    struct error *error = chosen ? subprocess_pipe_to_shell(chosen, text)
                                 : subprocess_run(&(struct subprocess){less, .input = text});
    bool has_failed = error && error->kind == ERROR_FAILED;
    error_destroy(error);
    interrupt_clear(); /* a Ctrl-C was meant for the pager */
    return has_failed ? descriptor_write(STDOUT_FILENO, text) : NULL;
}
