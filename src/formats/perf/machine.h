/* The profiled machine at one moment: its threads, and what each process has mapped. */
#pragma once

#include "formats/perf/ksymbols.h"
#include "formats/perf/live_producer.h"
#include "formats/perf/mapped_files.h"
#include "formats/perf/metadata.h"
#include "profile/stack_copies.h"

struct process {
    uint32_t space;  /* its mappings: a space in machine.spaces */
    bool is_in_exec; /* it called execve, and no sample has been in the new program yet */
    /* Part of the key of call_chain's address cache. It is unique among processes, and changes
     * whenever a mapped address gets another meaning. */
    uint32_t version;
    uint32_t program; /* an index into the machine's programs, or NO_ID */
    uint32_t name;    /* a string, like `command_line`; empty if unknown */
    uint32_t command_line;
};

/* A thread as the kernel knows it. It enters the input's table of threads with its first sample. */
struct task {
    uint32_t pid;
    uint32_t process; /* an index into the machine's processes */
    uint32_t name;    /* a string */
    uint32_t thread;  /* this and `labels` are copied into its samples; 0 until first needed */
    uint32_t labels;
};

struct machine {
    const struct metadata *metadata;
    struct recording_builder *builder;
    const struct live_producer *live; /* NULL for a file */

    KEY_POOL(uint32_t) pids;
    VECTOR(struct process) processes; /* parallel to `pids` */
    KEY_POOL(uint32_t) tids;
    VECTOR(struct task) tasks; /* parallel to `tids` */
    struct space_history spaces;
    uint32_t last_version;
    struct mapped_files files;

    struct process kernel; /* its space holds the kernel's modules */
    uint32_t kernel_image; /* the module of all other kernel addresses; 0 until it is needed */
    ksymbol_table ksymbols;

    KEY_POOL(uint32_t) programs;  /* the modules that processes were started from */
    value_vector program_samples; /* parallel to `programs` */
};

void machine_init(struct machine *machine, const struct metadata *metadata);
void machine_deinit(struct machine *machine);

/* Follows an MMAP, MMAP2, COMM, FORK or KSYMBOL record. */
MUST_CHECK struct error *machine_apply(struct machine *machine, const struct record *record);

/* Finds or adds the task. Adding one may move the other tasks and the processes. */
struct task *machine_task(struct machine *machine, uint32_t pid, uint32_t tid);

static inline struct process *machine_process(const struct machine *machine,
                                              const struct task *task)
{
    return &machine->processes.items[task->process];
}

/* NULL if the process has nothing mapped there. */
static inline const struct mapping *machine_mapping(const struct machine *machine,
                                                    const struct process *process, uint64_t address)
{
    return space_history_find(&machine->spaces, process->space, address);
}

/* Sets the sample's thread and labels. `cpu` may be NO_CPU. */
void machine_attribute(struct machine *machine, struct task *task, uint32_t cpu,
                       struct sample *sample);

uint32_t machine_kernel_image(struct machine *machine);

/* The program whose processes have the most samples, or 0. */
uint32_t machine_busiest_program(const struct machine *machine);
