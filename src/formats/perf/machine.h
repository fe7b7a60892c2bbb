/* The profiled machine at one moment: its threads, and what each process has mapped. */
#pragma once

#include "formats/perf/metadata.h"
#include "profile/stack_copies.h"

struct process {
    uint32_t space;   /* one of the machine's spaces */
    bool is_in_exec;  /* it has not yet been seen to run the program that it is loading */
    uint32_t version; /* unique, and renewed whenever a mapped address changes its meaning */
    uint32_t program; /* an index into the machine's programs, or NO_ID */
};

struct thread {
    uint32_t pid;
    uint32_t process; /* an index into the machine's processes */
    uint32_t name;    /* a string */
    uint32_t labels;  /* 0 until they are needed */
};

struct machine {
    const struct metadata *metadata;
    struct recording *recording;
    struct input *input;

    KEY_POOL(uint32_t) pids;
    VECTOR(struct process) processes; /* parallel to `pids` */
    KEY_POOL(uint32_t) tids;
    VECTOR(struct thread) threads; /* parallel to `tids` */
    struct space_history spaces;
    uint32_t last_version;

    struct process kernel; /* its space holds the kernel's modules */
    uint32_t kernel_image; /* the module of all other kernel addresses; 0 until it is needed */

    KEY_POOL(uint32_t) programs;  /* the modules that processes were started from */
    value_vector program_samples; /* parallel to `programs` */
};

void machine_init(struct machine *machine, const struct metadata *metadata);
void machine_deinit(struct machine *machine);

/* Follows an MMAP, MMAP2, COMM or FORK record. */
MUST_CHECK struct error *machine_apply(struct machine *machine, const struct record *record);

/* Finds or adds the thread. Adding one may move the other threads and the processes. */
struct thread *machine_thread(struct machine *machine, uint32_t pid, uint32_t tid);

static inline struct process *machine_process(const struct machine *machine,
                                              const struct thread *thread)
{
    return &machine->processes.items[thread->process];
}

/* NULL if the process has nothing mapped there. */
static inline const struct mapping *machine_mapping(const struct machine *machine,
                                                    const struct process *process, uint64_t address)
{
    return space_history_find(&machine->spaces, process->space, address);
}

uint32_t machine_thread_labels(struct machine *machine, struct thread *thread);
uint32_t machine_kernel_image(struct machine *machine);

/* The program whose processes have the most samples, or 0. */
uint32_t machine_busiest_program(const struct machine *machine);
