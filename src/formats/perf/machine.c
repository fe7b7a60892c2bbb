#include "formats/perf/machine.h"

#include "formats/perf/sample_fields.h"

static struct process empty_process(struct machine *machine)
{
    return (struct process){
        .version = ++machine->last_version,
        .program = NO_ID,
    };
}

void machine_init(struct machine *machine, const struct metadata *metadata)
{
    *machine = (struct machine){
        .metadata = metadata,
        .builder = metadata->builder,
    };
    space_history_init(&machine->spaces);
    machine->kernel = empty_process(machine);
}

void machine_deinit(struct machine *machine)
{
    key_pool_deinit(&machine->pids);
    vector_deinit(&machine->processes);
    key_pool_deinit(&machine->tids);
    vector_deinit(&machine->tasks);
    space_history_deinit(&machine->spaces);
    mapped_files_deinit(&machine->files);
    vector_deinit(&machine->ksymbols);
    key_pool_deinit(&machine->programs);
    vector_deinit(&machine->program_samples);
}

static uint32_t process_index(struct machine *machine, uint32_t pid)
{
    uint32_t index = key_pool_intern(&machine->pids, &pid);
    if (index == machine->processes.count)
        vector_push(&machine->processes, empty_process(machine));
    return index;
}

static struct process *process_of(struct machine *machine, uint32_t pid)
{
    uint32_t index = process_index(machine, pid);
    return &machine->processes.items[index];
}

struct task *machine_task(struct machine *machine, uint32_t pid, uint32_t tid)
{
    uint32_t index = key_pool_intern(&machine->tids, &tid);
    bool is_new = index == machine->tasks.count;
    vector_extend(&machine->tasks, index + 1);
    struct task *task = &machine->tasks.items[index];
    if (UNLIKELY(is_new || task->pid != pid)) {
        uint32_t leader = key_pool_find(&machine->tids, &pid);
        uint32_t name = leader == NO_ID ? 0 : machine->tasks.items[leader].name;
        if (pid == 0 && !name)
            name = builder_intern_text(machine->builder, "swapper");
        *task = (struct task){.pid = pid, .process = process_index(machine, pid), .name = name};
    }
    return task;
}

static void attribute_to_thread(struct machine *machine, struct task *task, struct sample *sample)
{
    if (UNLIKELY(!task->thread)) {
        uint32_t tid = machine->tids.items[task - machine->tasks.items];
        task->thread = builder_add_thread(machine->builder, (struct thread){task->pid, tid});
    }
    struct thread *thread = &machine->builder->input->threads.items[task->thread - 1];
    thread->name = task->name;
    thread->process_name = machine_process(machine, task)->name;
    thread->command_line = machine_process(machine, task)->command_line;
    if (UNLIKELY(!task->labels))
        task->labels = builder_intern_thread_labels(machine->builder, task->thread, IDS_THEN_NAME);
    sample->thread = task->thread;
    sample->labels = task->labels;
}

void machine_attribute(struct machine *machine, struct task *task, uint32_t cpu,
                       struct sample *sample)
{
    if (task->pid != NO_PID)
        attribute_to_thread(machine, task, sample);
    if (cpu != NO_CPU)
        sample->labels = builder_add_cpu_label(machine->builder, sample->labels, cpu);
}

static void add_mapping(struct machine *machine, struct process *process, struct mapping mapping)
{
    if (space_history_conflicts(&machine->spaces, process->space, mapping))
        process->version = ++machine->last_version;
    process->space = space_history_map(&machine->spaces, process->space, mapping);
}

static uint32_t intern_kernel_module(struct machine *machine,
                                     const struct mapping_description *description)
{
    struct module module = {
        .kind = MODULE_KERNEL,
        .offsets = OFFSETS_RUNTIME_ADDRESSES,
        .path = builder_intern_string(machine->builder, description->path),
        .build_id = builder_intern_string(machine->builder, description->build_id),
        .start = description->start,
        .end = description->end,
        .file_offset = description->file_offset,
    };
    return builder_intern_module(machine->builder, &module);
}

uint32_t machine_kernel_image(struct machine *machine)
{
    if (!machine->kernel_image)
        machine->kernel_image = intern_kernel_module(
            machine, &(struct mapping_description){.path = slice_of(KERNEL_MODULE_PATH)});
    return machine->kernel_image;
}

static void map_kernel_code(struct machine *machine, const struct mapping_description *description)
{
    /* The recorded range of the kernel image is wrong in old files, and is hidden from ordinary
     * users. So it is ignored, and every kernel address outside the kernel's modules counts as the
     * image's. */
    if (slice_starts_with(description->path, KERNEL_MODULE_PATH)) {
        machine->kernel_image = intern_kernel_module(machine, description);
    } else {
        struct mapping mapping = {description->start, description->end, description->start,
                                  intern_kernel_module(machine, description)};
        add_mapping(machine, &machine->kernel, mapping);
        machine->kernel.version = ++machine->last_version;
    }
}

static enum module_kind kind_of(const struct machine *machine, const struct mapping *mapping)
{
    return mapping ? recording_module(machine->builder->recording, mapping->module)->kind
                   : MODULE_NONE;
}

static bool may_be_huge_pages(const struct machine *machine, const struct mapping *mapping)
{
    return kind_of(machine, mapping) == MODULE_ANONYMOUS &&
           (mapping->start | mapping->end) % HUGE_PAGE_BYTES == 0;
}

/* Whether the mapping is anonymous huge pages over a part of a mapped file, as when a program moves
 * its text onto huge pages. The code there is still the file's. */
static bool is_remapped_text(const struct machine *machine, const struct process *process,
                             const struct mapping *mapping)
{
    const struct mapping *old = machine_mapping(machine, process, mapping->start);
    return may_be_huge_pages(machine, mapping) && kind_of(machine, old) == MODULE_FILE &&
           mapping->end <= old->end;
}

/* If a program moved its text before the recording began, its file is listed on both sides of the
 * huge pages. This stretches the second of those mappings back over the gap. */
static void span_remapped_text(const struct machine *machine, const struct process *process,
                               struct mapping *mapping)
{
    const struct mapping *gap = machine_mapping(machine, process, mapping->start - 1);
    if (!may_be_huge_pages(machine, gap))
        return;
    const struct mapping *head = machine_mapping(machine, process, gap->start - 1);
    if (head && head->module == mapping->module &&
        head->offset - head->start == mapping->offset - mapping->start) {
        mapping->offset = head->offset;
        mapping->start = head->start;
    }
}

static void map_user_code(struct machine *machine, const struct mapping_description *description)
{
    struct process *process = process_of(machine, description->pid);
    const struct live_producer *live = machine->live;
    struct mapping mapping = live ? live->intern_mapping(live->context, *description)
                                  : builder_intern_mapping(machine->builder, description);
    if (is_remapped_text(machine, process, &mapping))
        return;
    span_remapped_text(machine, process, &mapping);
    add_mapping(machine, process, mapping);
    if (process->program == NO_ID && builder_is_program(machine->builder, mapping.module)) {
        process->program = key_pool_intern(&machine->programs, &mapping.module);
        vector_extend(&machine->program_samples, machine->programs.count);
    }
}

/* What MMAP2 has between the offset and the path. */
static void read_file_identity(struct byte_reader *reader, uint16_t misc,
                               struct file_identity *file, struct buffer *build_id)
{
    if (misc & MISC_MMAP_HAS_BUILD_ID) {
        uint8_t size = read_u8(reader);
        read_bytes(reader, sizeof(uint8_t) + sizeof(uint16_t));
        buffer_add_hex(build_id, slice_head(read_bytes(reader, MMAP_BUILD_ID_BYTES), size));
    } else {
        read_u64(reader); /* the device */
        file->inode = read_u64(reader);
        file->generation = read_u64(reader);
    }
    read_u64(reader); /* protection and flags */
}

static uint64_t end_of_range(uint64_t start, uint64_t size)
{
    return start + MIN(size, UINT64_MAX - start);
}

static void apply_mmap(struct machine *machine, const struct record *record,
                       struct byte_reader *reader)
{
    struct mapping_description description = {.pid = read_u32(reader)};
    read_u32(reader); /* the tid */
    description.start = read_u64(reader);
    description.end = end_of_range(description.start, read_u64(reader));
    description.file_offset = read_u64(reader);
    AUTO_BUFFER struct buffer build_id = {0};
    struct file_identity file = {0};
    if (record->type == PERF_RECORD_MMAP2)
        read_file_identity(reader, record->misc, &file, &build_id);
    description.inode = file.inode;
    description.path = read_string(reader);
    description.build_id = build_id.size ? buffer_slice(&build_id)
                                         : metadata_build_id(machine->metadata, description.path);

    unsigned mode = record_mode(record);
    if (reader->failed || record->misc & PERF_RECORD_MISC_MMAP_DATA ||
        mode >= PERF_RECORD_MISC_HYPERVISOR)
        return;
    mapped_files_add(&machine->files, &description, file);
    if (mode == PERF_RECORD_MISC_KERNEL || description.pid == NO_PID)
        map_kernel_code(machine, &description);
    else
        map_user_code(machine, &description);
}

static void replace_process(struct machine *machine, uint32_t pid, struct process successor)
{
    struct process *process = process_of(machine, pid);
    *process = successor;
    process->version = ++machine->last_version;
}

static void apply_comm(struct machine *machine, const struct record *record,
                       struct byte_reader *reader)
{
    uint32_t pid = read_u32(reader);
    uint32_t tid = read_u32(reader);
    struct task *task = machine_task(machine, pid, tid);
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        /* perf gives this name to the child that is about to become its workload. */
        bool is_workload =
            strings_equal(recording_string(machine->builder->recording, task->name), "perf-exec");
        struct process loading = empty_process(machine);
        loading.is_in_exec = true;
        loading.command_line = is_workload ? machine->metadata->workload : 0;
        replace_process(machine, pid, loading);
    }
    struct slice name = read_string(reader);
    task->name = builder_intern_string(machine->builder, name);
    task->labels = 0;
    if (tid != pid)
        return;
    struct process *process = machine_process(machine, task);
    process->name = task->name;
    if (machine->live && !process->command_line)
        process->command_line = builder_intern_string(
            machine->builder, machine->live->command_line_of(machine->live->context, pid, name));
}

static void apply_fork(struct machine *machine, const struct record *record,
                       struct byte_reader *reader)
{
    uint32_t pid = read_u32(reader);
    uint32_t parent_pid = read_u32(reader);
    uint32_t tid = read_u32(reader);
    uint32_t name = machine_task(machine, parent_pid, read_u32(reader))->name;
    struct task *task = machine_task(machine, pid, tid);
    task->name = name;
    task->thread = task->labels = 0; /* the tid may have been used before */
    /* perf makes up a FORK, with this flag, for each process that was running before it. The
     * mappings of such a process follow, and its parent's do not apply. */
    if (pid == parent_pid || pid != tid || record->misc & PERF_RECORD_MISC_FORK_EXEC)
        return;
    struct process *parent = process_of(machine, parent_pid);
    space_history_freeze(&machine->spaces, parent->space);
    replace_process(machine, pid, *parent);
}

static void apply_ksymbol(struct machine *machine, struct byte_reader *reader)
{
    struct ksymbol symbol = {.start = read_u64(reader)};
    symbol.end = end_of_range(symbol.start, read_u32(reader));
    read_u16(reader); /* the kind of code */
    if (read_u16(reader) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
        ksymbols_remove(&machine->ksymbols, symbol.start, end_of_range(symbol.start, 1));
    } else {
        struct given_function function = {
            builder_intern_string(machine->builder, read_string(reader))};
        symbol.given_frames =
            function.name ? builder_intern_function_frame(machine->builder, function) : 0;
        ksymbols_add(&machine->ksymbols, symbol);
    }
    machine->kernel.version = ++machine->last_version;
}

struct error *machine_apply(struct machine *machine, const struct record *record)
{
    struct byte_reader reader = record_reader(record);
    if (record->type == PERF_RECORD_COMM)
        apply_comm(machine, record, &reader);
    else if (record->type == PERF_RECORD_FORK)
        apply_fork(machine, record, &reader);
    else if (record->type == PERF_RECORD_KSYMBOL)
        apply_ksymbol(machine, &reader);
    else
        apply_mmap(machine, record, &reader);
    return record_check(record, &reader);
}

uint32_t machine_busiest_program(const struct machine *machine)
{
    /* Among equals the later wins, since wrappers such as env and sh come first. */
    size_t best = 0;
    for (size_t i = 1; i < machine->programs.count; i++) {
        if (machine->program_samples.items[i] >= machine->program_samples.items[best])
            best = i;
    }
    return machine->programs.count ? machine->programs.items[best] : 0;
}
