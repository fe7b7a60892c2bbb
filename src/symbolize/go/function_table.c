#include "symbolize/go/function_table.h"

#include "base/limits.h"

/* The runtime's numbers for two of the tables that a function may have. */
enum { PCDATA_INLINE_INDEX = 2, FUNCDATA_INLINE_TREE = 3 };

enum { INLINE_TREES_CHECKED = 64 };

#define NO_INLINE_TREE UINT32_MAX

/* The runtime's `_func`. A pc table is an offset in the table's `pc_tables`, or 0 for none. */
struct go_function {
    uint64_t start;
    uint64_t end;
    uint32_t name;
    uint32_t start_line;
    uint32_t first_file_number;
    uint32_t frame_sizes; /* a pc table, as are the next three */
    uint32_t files;
    uint32_t lines;
    uint32_t inline_indexes;
    uint32_t inline_tree; /* an offset in the table's `inline_trees` */
};

/* The runtime's `inlinedCall`. */
struct inlined_call {
    uint32_t name;
    uint32_t
        call_offset; /* from the function's start, of an instruction that has the call's line */
    uint32_t start_line;
};

static struct byte_reader reader_at(const struct go_table *table, struct slice bytes,
                                    uint64_t offset)
{
    return elf_reader(table->file, slice_skip(bytes, offset));
}

/* Go 1.18 replaced addresses by 32-bit offsets. */
static size_t address_size(const struct go_table *table)
{
    return table->magic == GO_116_MAGIC ? elf_word_size(table->file) : sizeof(uint32_t);
}

static struct byte_reader index_entry(const struct go_table *table, size_t function)
{
    return reader_at(table, table->index, function * 2 * address_size(table));
}

/* The index has one more entry, for the end of the last function. */
static uint64_t start_of(const struct go_table *table, size_t function)
{
    struct byte_reader entry = index_entry(table, function);
    return table->text + read_word(&entry, address_size(table));
}

static const char *string_at(struct slice strings, uint64_t offset)
{
    struct slice rest = slice_skip(strings, offset);
    return rest.size && memchr(rest.data, '\0', rest.size) ? rest.data : "";
}

static uint32_t u32_at(const struct go_table *table, struct slice array, uint64_t index,
                       uint32_t otherwise)
{
    struct byte_reader reader = reader_at(table, array, index * sizeof(uint32_t));
    uint32_t value = read_u32(&reader);
    return reader.failed ? otherwise : value;
}

static struct go_function function_numbered(const struct go_table *table, size_t number)
{
    struct go_function function = {start_of(table, number), start_of(table, number + 1)};
    struct byte_reader entry = index_entry(table, number);
    read_bytes(&entry, address_size(table));
    struct byte_reader record =
        reader_at(table, table->functions, read_word(&entry, address_size(table)));
    read_bytes(&record, address_size(table)); /* its start again */
    function.name = read_u32(&record);
    read_array(&record, 2, sizeof(uint32_t)); /* the size of its arguments, and where it defers */
    function.frame_sizes = read_u32(&record);
    function.files = read_u32(&record);
    function.lines = read_u32(&record);
    uint32_t pcdata_count = read_u32(&record);
    function.first_file_number = read_u32(&record);
    function.start_line = table->magic == GO_120_MAGIC ? read_u32(&record) : 0;
    read_bytes(&record, 3); /* its kind, flags and padding */
    uint8_t funcdata_count = read_u8(&record);
    struct slice pcdata = read_array(&record, pcdata_count, sizeof(uint32_t));
    struct slice funcdata = read_array(&record, funcdata_count, sizeof(uint32_t));
    function.inline_indexes = u32_at(table, pcdata, PCDATA_INLINE_INDEX, 0);
    function.inline_tree = u32_at(table, funcdata, FUNCDATA_INLINE_TREE, NO_INLINE_TREE);
    return function;
}

static bool find_function(const struct go_table *table, uint64_t address,
                          struct go_function *function)
{
    for (size_t low = 0, high = table->function_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address < start_of(table, middle)) {
            high = middle;
        } else if (address >= start_of(table, middle + 1)) {
            low = middle + 1;
        } else {
            *function = function_numbered(table, middle);
            return true;
        }
    }
    return false;
}

/* The addresses from `start` up to `end` have this value in a pc table. */
struct run {
    int32_t value;
    uint64_t start, end;
};

/* A pc table is pairs of varints: a change of the value, which starts at -1, and the number of
 * instructions for which the result holds. The value is -1 where the table says nothing. */
static struct run run_at_address(const struct go_table *table, const struct go_function *function,
                                 uint32_t pc_table, uint64_t address)
{
    struct byte_reader pairs = reader_at(table, table->pc_tables, pc_table);
    uint32_t value = UINT32_MAX;
    for (uint64_t start = function->start; pc_table && bytes_remain(&pairs);) {
        uint32_t zigzag = (uint32_t)read_varint(&pairs);
        if (zigzag == 0 && start > function->start)
            break;
        value += zigzag >> 1 ^ -(zigzag & 1);
        uint64_t end = start + read_varint(&pairs) * table->instruction_size;
        if (address < end)
            return (struct run){(int32_t)value, start, end};
        start = end;
    }
    return (struct run){-1};
}

static int32_t value_at_address(const struct go_table *table, const struct go_function *function,
                                uint32_t pc_table, uint64_t address)
{
    return run_at_address(table, function, pc_table, address).value;
}

static bool read_inlined_call(const struct go_table *table, const struct go_function *function,
                              uint32_t index, struct inlined_call *call)
{
    /* Before Go 1.20, a call also has its file and line, and lacks the callee's first line. */
    bool is_old = table->magic == GO_118_MAGIC;
    struct byte_reader tree = reader_at(table, table->inline_trees, function->inline_tree);
    read_array(&tree, index, (is_old ? 5 : 4) * sizeof(uint32_t));
    read_array(&tree, is_old ? 3 : 1, sizeof(uint32_t));
    call->name = read_u32(&tree);
    call->call_offset = read_u32(&tree);
    call->start_line = is_old ? 0 : read_u32(&tree);
    bool starts_a_name = call->name < table->names.size &&
                         (call->name == 0 || table->names.data[call->name - 1] == '\0');
    return !tree.failed && starts_a_name && call->call_offset < function->end - function->start;
}

static bool inline_trees_make_sense(const struct go_table *table)
{
    size_t checked = 0;
    bool has_name = false; /* zeros would pass every other check */
    for (size_t i = 0; i < table->function_count && checked < INLINE_TREES_CHECKED; i++) {
        struct go_function function = function_numbered(table, i);
        struct inlined_call call;
        if (function.inline_tree == NO_INLINE_TREE)
            continue;
        if (!read_inlined_call(table, &function, 0, &call))
            return false;
        has_name |= call.name != 0;
        checked++;
    }
    return has_name;
}

/* Go's inline trees lie at offsets from `gofunc`, a member of moduledata whose position varies by
 * release. So each word that it could be is tried. */
static void find_inline_trees(const struct moduledata *module, struct go_table *table)
{
    for (size_t word = MODULEDATA_EARLIEST_GOFUNC; word < MODULEDATA_WORD_COUNT; word++) {
        table->inline_trees = elf_bytes_at(table->file, module->words[word]);
        if (inline_trees_make_sense(table))
            return;
    }
    table->inline_trees = slice_of("");
}

void go_table_read(const struct elf_file *file, struct go_table *table)
{
    struct moduledata module;
    *table = (struct go_table){0};
    if (!moduledata_find(file, &module))
        return;
    *table = (struct go_table){
        .file = file,
        .magic = module.magic,
        .instruction_size = module.instruction_size,
        .text = module.magic == GO_116_MAGIC ? 0 : module.words[MODULEDATA_TEXT],
        .index = elf_bytes_at(file, module.words[MODULEDATA_FUNCTION_INDEX]),
        .functions = elf_bytes_at(file, module.words[MODULEDATA_FUNCTIONS]),
        .names = slice_head(elf_bytes_at(file, module.words[MODULEDATA_NAMES]),
                            module.words[MODULEDATA_NAMES + 1]),
        .file_numbers = elf_bytes_at(file, module.words[MODULEDATA_FILE_NUMBERS]),
        .file_names = elf_bytes_at(file, module.words[MODULEDATA_FILE_NAMES]),
        .pc_tables = elf_bytes_at(file, module.words[MODULEDATA_PC_TABLES]),
    };
    uint64_t entries = MIN(module.words[MODULEDATA_FUNCTION_INDEX + 1],
                           table->index.size / (2 * address_size(table)));
    table->function_count = entries ? entries - 1 : 0;
    if (table->magic != GO_116_MAGIC)
        find_inline_trees(&module, table);
}

/* The padding that follows a function would make it seem to run on into the next. The table of its
 * frame sizes ends where its instructions do. */
static uint64_t end_before_padding(const struct go_table *table, const struct go_function *function)
{
    struct byte_reader pairs = reader_at(table, table->pc_tables, function->frame_sizes);
    uint64_t end = function->start;
    while (function->frame_sizes && end < function->end && bytes_remain(&pairs) &&
           (read_varint(&pairs) || end == function->start))
        end += read_varint(&pairs) * table->instruction_size;
    return end > function->start ? MIN(end, function->end) : function->end;
}

struct symbol go_table_symbol(const struct go_table *table, size_t function)
{
    struct go_function found = function_numbered(table, function);
    return (struct symbol){
        .start = found.start,
        .end = end_before_padding(table, &found),
        .name = string_at(table->names, found.name),
    };
}

/* The frame of the innermost function at the address. The caller fills in its name. */
static struct source_frame frame_at(const struct go_table *table,
                                    const struct go_function *function, uint64_t address)
{
    int32_t number = value_at_address(table, function, function->files, address);
    int32_t line = value_at_address(table, function, function->lines, address);
    uint64_t index = (uint64_t)function->first_file_number + (uint32_t)number;
    const char *file =
        string_at(table->file_names, u32_at(table, table->file_numbers, index, UINT32_MAX));
    return (struct source_frame){
        .declared_file = file, .file = file, .line = (uint32_t)MAX(line, 0)};
}

void go_table_frames(const struct go_table *table, uint64_t address, source_frame_vector *frames)
{
    struct go_function function;
    if (table->inline_trees.size == 0 || !find_function(table, address, &function))
        return;
    for (size_t depth = 1; depth < LIMIT_INLINE_DEPTH; depth++) {
        int32_t index = value_at_address(table, &function, function.inline_indexes, address);
        struct inlined_call call;
        if (index < 0 || !read_inlined_call(table, &function, (uint32_t)index, &call))
            break;
        struct source_frame inlined = frame_at(table, &function, address);
        inlined.name = string_at(table->names, call.name);
        inlined.declared_line = call.start_line;
        vector_push(frames, inlined);
        address = function.start + call.call_offset;
    }
    struct source_frame outermost = frame_at(table, &function, address);
    outermost.name = string_at(table->names, function.name);
    outermost.declared_line = function.start_line;
    vector_push(frames, outermost);
}

bool go_table_stack_frame(const struct go_table *table, uint64_t address,
                          struct go_stack_frame *frame)
{
    enum { LONGEST_SET_UP = 16, LONGEST_RELEASE = 8 }; /* bytes of code */
    struct go_function function;
    if (!find_function(table, address, &function))
        return false;
    struct run run = run_at_address(table, &function, function.frame_sizes, address);
    frame->size = (uint64_t)run.value;
    frame->may_be_unlinked =
        address - run.start < LONGEST_SET_UP || run.end - address <= LONGEST_RELEASE;
    return run.value >= 0;
}
