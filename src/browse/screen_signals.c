#include "browse/screen_signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/interrupt.h"

enum { LONGEST_FAREWELL = 256 };

/* The first few wake the screen, and the rest end the process. */
static const int caught_signals[] = {
    SIGTSTP, SIGWINCH, SIGCONT, SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
    SIGUSR2, SIGALRM,  SIGXCPU, SIGABRT, SIGSEGV, SIGFPE,  SIGILL,
};
enum { WAKING_SIGNAL_COUNT = 3 };

static struct {
    int terminal;
    struct termios modes;
    char farewell[LONGEST_FAREWELL];
    struct sigaction earlier[ARRAY_LENGTH(caught_signals)];
    atomic_uint signalled;
} state;

static void wake(int signal_number)
{
    state.signalled |= signal_number == SIGTSTP ? SIGNALLED_STOP : SIGNALLED_REDRAW;
}

/* SA_RESETHAND has brought back the default action, which follows once this returns. */
static void restore_and_die(int signal_number)
{
    UNUSED ssize_t written = write(STDOUT_FILENO, state.farewell, strlen(state.farewell));
    tcsetattr(state.terminal, TCSANOW, &state.modes);
    raise(signal_number);
}

void screen_signals_catch(int terminal)
{
    state.terminal = terminal;
    state.farewell[0] = '\0';
    state.signalled = 0;
    tcgetattr(terminal, &state.modes);
    const struct sigaction waking = {.sa_handler = wake, .sa_flags = SA_RESTART};
    const struct sigaction fatal = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < ARRAY_LENGTH(caught_signals); i++) {
        sigaction(caught_signals[i], NULL, &state.earlier[i]);
        if (i < WAKING_SIGNAL_COUNT && state.earlier[i].sa_handler != SIG_IGN)
            sigaction(caught_signals[i], &waking, NULL);
        else if (state.earlier[i].sa_handler == SIG_DFL)
            sigaction(caught_signals[i], &fatal, NULL);
    }
}

void screen_signals_set_farewell(const char *sequences)
{
    snprintf(state.farewell, sizeof state.farewell, "%s", sequences);
}

void screen_signals_release(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(caught_signals); i++)
        sigaction(caught_signals[i], &state.earlier[i], NULL);
}

unsigned screen_signals_take(void)
{
    return atomic_exchange(&state.signalled, 0);
}

void screen_signals_stop(void)
{
    struct sigaction waking;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &waking);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &waking, NULL);
}

bool screen_signals_wait(void)
{
    /* They are blocked until ppoll, so that none is missed between the test and the wait. */
    sigset_t waking;
    sigset_t usual;
    sigemptyset(&waking);
    sigaddset(&waking, SIGINT);
    for (size_t i = 0; i < WAKING_SIGNAL_COUNT; i++)
        sigaddset(&waking, caught_signals[i]);
    struct pollfd input = {.fd = state.terminal, .events = POLLIN};
    pthread_sigmask(SIG_BLOCK, &waking, &usual);
    if (!state.signalled && !interrupt_pending())
        ppoll(&input, 1, NULL, &usual);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return !(input.revents & (POLLHUP | POLLERR | POLLNVAL));
}
