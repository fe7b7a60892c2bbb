/* What signals do while the screen is open. ncurses' own handlers would stay for the rest of the
 * session, and cover only some of the signals that end a process. */
#pragma once

#include <stdbool.h>

/* Call it before ncurses starts, which then installs no handlers. `terminal` is the descriptor
 * whose present modes are to be restored. */
void screen_signals_catch(int terminal);

/* Sets the control sequences that a fatal signal sends to standard output. They are copied. */
void screen_signals_set_farewell(const char *sequences);

void screen_signals_release(void);

enum screen_signal {
    SIGNALLED_STOP = 1 << 0,   /* Ctrl-Z: give the terminal back, and call screen_signals_stop */
    SIGNALLED_REDRAW = 1 << 1, /* the size has changed, or others may have used the terminal */
};

/* The screen_signals that have come since the last call. */
unsigned screen_signals_take(void);

/* Returns once the process is continued. */
void screen_signals_stop(void);

/* Waits for input, a screen_signal or Ctrl-C. Fails if the terminal has hung up. */
bool screen_signals_wait(void);
