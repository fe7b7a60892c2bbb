/* Sampling without perf events, by tracing one's own child. At each tick, a thread that runs is
 * stopped for a moment, and its sample weighs the CPU time that it has used since the last. A
 * thread that sleeps is only looked at.
 *
 * When the tracing thread ends, for whatever reason, the kernel lets all tracees go on. */
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "profile/units.h"
#include "record/sampler.h"
#include "record/tracees.h"

enum { LONGEST_ROUND = 10 * NANOSECONDS_PER_MILLISECOND };

/* The longer a thread has slept, the less often it is looked at. */
enum { LOOKS_PER_WAIT = 32, RAREST_LOOK = 20 * NANOSECONDS_PER_MILLISECOND };

/* The kernel's own result for a system call that is restarted unless a signal handler runs. */
enum { ERESTARTNOHAND = 514 };

enum { MOST_REGISTERS = 64 };

struct tracer {
    struct sampler sampler;
    struct tracees tracees;
    bool has_program; /* the child has called exec, and is no longer a copy of ourselves */
    uint64_t next_tick;
    struct buffer stack;
};

static long trace(enum __ptrace_request request, uint32_t tid, uintptr_t address, uintptr_t data)
{
    return ptrace(request, (pid_t)tid, address, data);
}

struct stopped_registers {
    uint64_t words[MOST_REGISTERS]; /* in the order of NT_PRSTATUS */
    struct iovec range;
};

/* Fails for a 32-bit process, whose registers are fewer and smaller. */
static bool read_registers(const struct tracer *self, const struct tracee *tracee,
                           struct stopped_registers *registers)
{
    registers->range = (struct iovec){registers->words, sizeof registers->words};
    size_t wanted = (size_t)__builtin_popcountll(self->sampler.convention->usual_register_mask);
    return trace(PTRACE_GETREGSET, tracee->thread.tid, NT_PRSTATUS, (uintptr_t)&registers->range) ==
               0 &&
           registers->range.iov_len >= wanted * WORD_BYTES;
}

/* Most system calls go on by themselves after a stop. A few, such as epoll_wait, would fail with
 * EINTR, although without a tracer nothing had interrupted them. */
static void restart_system_call(const struct tracer *self, const struct tracee *tracee)
{
    size_t result = self->sampler.convention->traced_result;
    struct stopped_registers registers;
    struct kernel_entry entry;
    if (result && read_registers(self, tracee, &registers) &&
        registers.words[result] == (uint64_t)-EINTR &&
        procfs_kernel_entry(tracee->thread, &entry) && entry.is_system_call) {
        registers.words[result] = (uint64_t)-ERESTARTNOHAND;
        trace(PTRACE_SETREGSET, tracee->thread.tid, NT_PRSTATUS, (uintptr_t)&registers.range);
    }
}

/* Fills `words` with the registers of a perf sample, and gives their size in bytes; or 0. */
static size_t copy_registers(const struct tracer *self, const struct tracee *tracee,
                             uint64_t words[static MOST_REGISTERS])
{
    const struct calling_convention *convention = self->sampler.convention;
    struct stopped_registers registers;
    if (!read_registers(self, tracee, &registers))
        return 0;
    size_t count = (size_t)__builtin_popcountll(convention->usual_register_mask);
    for (size_t i = 0; i < count; i++)
        words[i] = registers.words[convention->traced_order ? convention->traced_order[i] : i];
    return count * WORD_BYTES;
}

/* A thread that was in the kernel stops on its way out, and the sample is then of system time. */
static void take_sample(struct tracer *self, struct tracee *tracee, struct outbox *outbox)
{
    struct kernel_entry entry;
    if (!tracees_read_cpu_time(&self->tracees, tracee) ||
        tracee->cpu_time < tracee->sampled_time + self->sampler.period / 4 ||
        !procfs_kernel_entry(tracee->thread, &entry))
        return;
    uint64_t now = record_clock_now();
    tracees_refresh(&self->tracees, tracee, now, outbox);
    uint64_t words[MOST_REGISTERS];
    size_t register_bytes = copy_registers(self, tracee, words);
    procfs_copy_stack(tracee->thread, entry.stack_pointer, &self->stack);
    outbox_add_sample(
        outbox, &(struct sample_fields){
                    .origin = origin_at(tracee->thread, now),
                    .mode = entry.is_system_call ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
                    .ip = entry.is_system_call ? SYSTEM_TIME_ADDRESS : entry.instruction_pointer,
                    .period = tracee->cpu_time - tracee->sampled_time,
                    .register_abi = register_bytes ? PERF_SAMPLE_REGS_ABI_64 : 0,
                    .registers = {(const char *)words, register_bytes},
                    .stack = buffer_slice(&self->stack),
                });
    tracee->sampled_time = tracee->cpu_time;
}

static void add_unsampled_time(struct tracer *self, struct tracee *tracee, struct outbox *outbox)
{
    uint64_t now = record_clock_now();
    tracee_end_wait(tracee, now, outbox);
    tracees_read_cpu_time(&self->tracees, tracee);
    uint64_t unsampled = tracee->cpu_time - tracee->sampled_time;
    if (is_worth_showing(unsampled, tracee->cpu_time))
        outbox_add_time(outbox, origin_at(tracee->thread, now), NO_FRAME_ADDRESS, unsampled);
    tracee->sampled_time = tracee->cpu_time;
}

static void forget(struct tracer *self, uint32_t tid, struct outbox *outbox)
{
    struct tracee *tracee = tracees_find(&self->tracees, tid);
    if (!tracee)
        return;
    self->sampler.cpu_time += (int64_t)tracee->cpu_time;
    tracees_remove(&self->tracees, tracee, outbox);
}

/* A thread other than the main one that calls exec takes over that one's id. */
static void follow_exec(struct tracer *self, uint32_t pid, struct outbox *outbox)
{
    unsigned long former_tid = pid;
    trace(PTRACE_GETEVENTMSG, pid, 0, (uintptr_t)&former_tid);
    if (former_tid != pid) {
        forget(self, (uint32_t)former_tid, outbox);
        forget(self, pid, outbox);
    }
    struct tracee *tracee = tracees_find(&self->tracees, pid);
    if (tracee) {
        tracees_begin_program(&self->tracees, tracee, outbox);
    } else {
        tracee = tracees_add(&self->tracees, pid, outbox);
        tracees_read_cpu_time(&self->tracees, tracee);
        tracee->sampled_time = tracee->cpu_time;
        self->sampler.cpu_time -= (int64_t)tracee->cpu_time;
    }
    self->has_program = true;
}

static void handle_stop(struct tracer *self, uint32_t tid, int status, struct outbox *outbox)
{
    int event = status >> 16;
    int signal_number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC)
        follow_exec(self, tid, outbox);
    struct tracee *tracee = tracees_find(&self->tracees, tid);
    if (!tracee && self->has_program)
        tracee = tracees_add(&self->tracees, tid, outbox);
    bool is_job_control = event == PTRACE_EVENT_STOP && signal_number != SIGTRAP;
    if (tracee && event == PTRACE_EVENT_EXIT)
        add_unsampled_time(self, tracee, outbox);
    else if (tracee && tracee->is_interrupted && !is_job_control)
        take_sample(self, tracee, outbox);
    if (tracee && (!event || (event == PTRACE_EVENT_STOP && !is_job_control)))
        restart_system_call(self, tracee);
    if (tracee)
        tracee->is_interrupted = false; /* any stop answers the request */
    trace(is_job_control ? PTRACE_LISTEN : PTRACE_CONT, tid, 0,
          event ? 0 : (uintptr_t)signal_number);
}

/* Handles one stop or exit. Fails if none is waiting. */
static bool handle_next(struct tracer *self, struct outbox *outbox)
{
    int status;
    struct rusage usage;
    pid_t tid = wait4(-1, &status, WNOHANG | __WALL | __WNOTHREAD, &usage);
    if (tid <= 0)
        return false;
    if (WIFSTOPPED(status)) {
        handle_stop(self, (uint32_t)tid, status, outbox);
        return true;
    }
    forget(self, (uint32_t)tid, outbox);
    if (tid == self->sampler.target->pid)
        target_note_end(self->sampler.target, status, &usage);
    return true;
}

static void serve_until(struct tracer *self, uint64_t deadline, struct outbox *outbox)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    for (;;) {
        for (size_t left = self->tracees.list.count + 1; left && handle_next(self, outbox);)
            left--;
        uint64_t now = record_clock_now();
        if (now >= deadline || self->sampler.target->has_ended)
            return;
        sigtimedwait(&child_signal, NULL, &(struct timespec){.tv_nsec = (long)(deadline - now)});
    }
}

static void begin_wait(struct tracer *self, struct tracee *tracee, struct kernel_entry entry,
                       uint64_t now, struct outbox *outbox)
{
    uint64_t cpu_time = tracee->cpu_time;
    tracees_refresh(&self->tracees, tracee, now, outbox);
    procfs_copy_stack(tracee->thread, entry.stack_pointer, &self->stack);
    bool has_run = !tracees_read_cpu_time(&self->tracees, tracee) || tracee->cpu_time != cpu_time;
    if (has_run)
        return;
    struct origin origin = origin_at(tracee->thread, now);
    outbox_add_switch(outbox, origin, PERF_RECORD_MISC_SWITCH_OUT);
    outbox_add_wait_stack(outbox, origin, entry, buffer_slice(&self->stack));
    tracee->blocked_since = now;
}

static void look_at(struct tracer *self, struct tracee *tracee, struct outbox *outbox)
{
    uint64_t now = record_clock_now();
    uint64_t old_cpu_time = tracee->cpu_time;
    if (tracee->is_interrupted || now < tracee->next_look ||
        !tracees_read_cpu_time(&self->tracees, tracee))
        return;
    uint64_t ran = tracee->cpu_time - old_cpu_time;
    uint64_t unseen = now - tracee->last_look;
    tracee->last_look = now;
    if (tracee->blocked_since && ran == 0) {
        tracee->next_look = now + MIN((now - tracee->blocked_since) / LOOKS_PER_WAIT, RAREST_LOOK);
        return;
    }
    tracee_end_wait(tracee, now - MIN(ran, unseen - 1), outbox);
    struct kernel_entry entry;
    if (procfs_kernel_entry(tracee->thread, &entry))
        begin_wait(self, tracee, entry, now, outbox);
    else if (!procfs_is_asleep(tracee->thread))
        tracee->is_interrupted = trace(PTRACE_INTERRUPT, tracee->thread.tid, 0, 0) == 0;
}

static struct error *start(struct sampler *sampler, UNUSED struct outbox *outbox)
{
    uintptr_t options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                        PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (trace(PTRACE_SEIZE, (uint32_t)sampler->target->pid, 0, options) != 0)
        return error_from_errno(ERROR_INPUT, "the command cannot be traced either");
    target_release(sampler->target);
    return NULL;
}

static void run_round(struct sampler *sampler, struct outbox *outbox)
{
    struct tracer *self = (struct tracer *)sampler;
    uint64_t now = record_clock_now();
    if (now >= self->next_tick) {
        vector_foreach (tracee, &self->tracees.list)
            look_at(self, tracee, outbox);
        /* After a delay, the tracees get half a period to run before they are stopped again. */
        self->next_tick =
            MAX(self->next_tick + sampler->period, record_clock_now() + sampler->period / 2);
    }
    serve_until(self, MIN(self->next_tick, now + LONGEST_ROUND), outbox);
    outbox->settled_time = record_clock_now();
}

static void stop(struct sampler *sampler, struct outbox *outbox)
{
    struct tracer *self = (struct tracer *)sampler;
    serve_until(self, record_clock_now() + LONGEST_ROUND, outbox);
    while (self->tracees.list.count) {
        struct tracee *tracee = &vector_last(&self->tracees.list);
        add_unsampled_time(self, tracee, outbox);
        forget(self, tracee->thread.tid, outbox);
    }
}

static void destroy(struct sampler *sampler)
{
    struct tracer *self = (struct tracer *)sampler;
    tracees_deinit(&self->tracees);
    buffer_deinit(&self->stack);
    free(self);
}

struct sampler *tracer_create(struct sampler common)
{
    struct tracer *self = NEW(struct tracer);
    self->sampler = common;
    self->sampler.start = start;
    self->sampler.run_round = run_round;
    self->sampler.stop = stop;
    self->sampler.destroy = destroy;
    return &self->sampler;
}
