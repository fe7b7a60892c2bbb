#include "base/status_line.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define GO_TO_ROW "\033[%u;1H"
#define SCROLL_ROWS "\033[1;%ur"
#define SCROLL_ALL "\033[r"
#define ERASE_REST "\033[K"
/* Down and up again, which scrolls by one row if the cursor is in the last. */
#define LEAVE_LAST_ROW "\033D\033[A"

enum { FIRST_DRAW_NANOSECONDS = 500000000, REDRAW_NANOSECONDS = 200000000, FEWEST_ROWS = 4 };

struct status_line status_line_start(void)
{
    const char *kind = getenv("TERM");
    bool is_capable = isatty(STDERR_FILENO) && kind && !strings_equal(kind, "dumb");
    return (struct status_line){is_capable ? clock_now() + FIRST_DRAW_NANOSECONDS : 0};
}

static bool is_in_foreground(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* Editors, pagers and prompts read single keys, and expect the whole screen to be theirs. */
static bool is_read_by_lines(void)
{
    struct termios modes;
    return tcgetattr(STDERR_FILENO, &modes) == 0 && modes.c_lflag & ICANON;
}

void status_line_wipe(struct status_line *line)
{
    if (line->row)
        fprintf(stderr, SAVE_CURSOR SCROLL_ALL GO_TO_ROW ERASE_REST RESTORE_CURSOR, line->row);
    line->row = 0;
}

void status_line_show(struct status_line *line, const char *format, ...)
{
    if (!line->next_draw || clock_now() < line->next_draw)
        return;
    line->next_draw = clock_now() + REDRAW_NANOSECONDS;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    bool has_room =
        window.ws_row >= FEWEST_ROWS && window.ws_col && is_in_foreground() && is_read_by_lines();
    if (!has_room || window.ws_row != line->row)
        status_line_wipe(line);
    if (!has_room)
        return;

    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s" SAVE_CURSOR SCROLL_ROWS GO_TO_ROW "%.*s" ERASE_REST RESTORE_CURSOR,
            line->row ? "" : LEAVE_LAST_ROW, window.ws_row - 1U, window.ws_row, window.ws_col - 1,
            text);
    line->row = window.ws_row;
}
