/* A traced thread while it is stopped: its registers, and the system call that the stop has
 * disturbed. Such a call is mended, so that the program cannot tell. */
#pragma once

#include <sys/ptrace.h>

#include "architecture/architecture.h"
#include "record/procfs.h"

enum { MOST_REGISTERS = 64 };

struct stopped_thread {
    struct thread_id id;
    const struct calling_convention *convention;
};

/* In the order of NT_PRSTATUS. */
struct traced_registers {
    uint64_t words[MOST_REGISTERS];
    size_t size; /* in bytes */
};

/* A read or write that a stop has cut short, and that the thread is made to complete. Meanwhile it
 * must be resumed with PTRACE_SYSCALL. A zeroed one is none. */
struct transfer {
    unsigned stops_left; /* at the start and at the end of the call that does the rest */
    struct traced_registers cut_short;
};

static inline long trace(enum __ptrace_request request, uint32_t tid, uintptr_t address,
                         uintptr_t data)
{
    return ptrace(request, (pid_t)tid, address, data);
}

/* Fills `words` with the registers of a perf sample, and gives their size in bytes. That is 0 for a
 * 32-bit process. */
size_t stopped_thread_copy_registers(struct stopped_thread thread,
                                     uint64_t words[static MOST_REGISTERS]);

/* Most system calls go on by themselves after a stop. This restarts those that would fail with
 * EINTR, such as epoll_wait, unless a signal handler is to run. */
void stopped_thread_restart_call(struct stopped_thread thread);

/* Begins a transfer, if the stop has cut one short. No signal may be what stopped the thread. */
void transfer_begin(struct transfer *transfer, struct stopped_thread thread);

/* Takes each stop while a transfer has `stops_left`. Any but that of a system call ends it. */
void transfer_follow(struct transfer *transfer, struct stopped_thread thread, bool is_at_call);
