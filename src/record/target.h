/* The process that is recorded: a command that is started for it, or one that runs already. */
#pragma once

#include <stdatomic.h>
#include <sys/resource.h>

#include "base/error.h"
#include "record/held_signals.h"
#include "record/settings.h"

/* A zeroed one has no process. */
struct target {
    pid_t pid;
    const char *program; /* of a command; NULL for a process that was running */

    /* For a command, a socket. The child waits for a byte on it before it calls exec, and answers
     * with errno if that fails. For another process, a pidfd. */
    int descriptor;

    atomic_bool has_ended;

    int status; /* of a command that has ended, as wait gives it */

    /* Nanoseconds since it was released. When a command has ended, they include those of the
     * children that it waited for, and `system_time` is the part in the kernel. */
    int64_t cpu_time;
    int64_t system_time;
    int64_t earlier_cpu_time;
};

/* Forks the child that will run the command, once it is released. It gets `output` as its standard
 * output. */
MUST_CHECK struct error *target_fork(struct target *target, const string_vector *command,
                                     int output, const struct held_signals *signals);

MUST_CHECK struct error *target_find(struct target *target, pid_t pid);

/* Begins the count of its CPU time, and lets a command run. */
void target_release(struct target *target);

/* Updates `cpu_time` and `has_ended`. A tracer must call the next function instead. */
void target_poll(struct target *target);

/* Takes what wait4 said of the command's end. */
void target_note_end(struct target *target, int status, const struct rusage *usage);

/* Makes a child that was never released end, without running the command. */
void target_call_off(const struct target *target);

/* Sends the signal to a command that has not ended. Any other process is left alone. */
void target_signal(const struct target *target, int signal_number);

/* Fails if the command has ended without having been run at all. */
MUST_CHECK struct error *target_check_started(const struct target *target);

void target_deinit(struct target *target);
