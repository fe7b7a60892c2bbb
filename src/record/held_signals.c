#include "record/held_signals.h"

#include <pthread.h>

#include "base/compiler.h"

struct held_signals held_signals_begin(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP};
    struct held_signals signals;
    sigemptyset(&signals.held);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as SIGHUP is under nohup */
            sigaddset(&signals.held, numbers[i]);
    }
    /* A tracer waits for SIGCHLD. If that were ignored, the command's status would be lost too. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.old_child_action);
    sigset_t blocked = signals.held;
    sigaddset(&blocked, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &blocked, &signals.old_mask);
    return signals;
}

static void restore(const struct held_signals *signals)
{
    sigaction(SIGCHLD, &signals->old_child_action, NULL);
    pthread_sigmask(SIG_SETMASK, &signals->old_mask, NULL);
}

void held_signals_end(const struct held_signals *signals)
{
    while (sigtimedwait(&signals->held, NULL, &(struct timespec){0}) > 0)
        continue;
    restore(signals);
}

void held_signals_reset_in_child(const struct held_signals *signals)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    restore(signals);
}
