/* The stack of each thread of a process, in blocks that start
 * "--- Thread ADDRESS (name: NAME/TID) stack: ---". */
#include "formats/legacy/stack_reader.h"
#include "formats/lines.h"

struct parser {
    struct stack_reader stacks;
    bool is_in_block;
    struct sample sample; /* of the current block */
    uint32_t previous_stack;
};

static void parser_deinit(struct parser *parser)
{
    stack_reader_deinit(&parser->stacks);
}

static bool starts_block(struct slice line)
{
    return line_take_token(&line, "--- Thread ") && slice_ends_with(line, "stack: ---");
}

/* Gives a sample that has its thread and labels, but no stack yet. */
static struct sample read_thread(struct recording_builder *builder, struct slice line)
{
    const char *start = slice_find(line, "(name: ");
    const char *slash = memrchr(line.data, '/', line.size);
    if (!start || !slash || slash < start)
        return (struct sample){0};
    struct slice number = slice_between(slash + 1, slice_end(line));
    uint64_t tid = 0;
    slice_take_decimal(&number, &tid);
    uint32_t name = builder_intern_string(builder, slice_between(start + strlen("(name: "), slash));
    return sample_of_new_thread(builder, (struct thread){UNKNOWN_TASK, (int64_t)tid, name});
}

/* Adds the current thread's sample. A block without addresses has the previous block's stack. */
static struct error *finish_block(struct parser *parser)
{
    struct input *input = parser->stacks.reading->input;
    if (!parser->is_in_block)
        return NULL;
    parser->is_in_block = false;
    parser->sample.stack = parser->previous_stack;
    uint32_t index;
    if (parser->stacks.depth)
        TRY(stack_reader_finish(&parser->stacks, parser->sample, &index));
    else
        index = builder_intern_sample(parser->stacks.reading->builder, parser->sample);
    parser->previous_stack = input->samples.items[index].stack;
    return column_add(input->columns.items, index, 1, 1);
}

/* Every "0x" number is a frame. A colon after one introduces its name. */
static void push_addresses(struct stack_reader *stacks, struct slice line)
{
    for (struct slice word; slice_take_word(&line, &word);) {
        uint64_t address;
        if (!slice_starts_with(word, "0x") || !slice_take_hex(&word, &address))
            continue;
        struct slice name = slice_trim(line);
        if (slice_equals(word, ":") && name.size && !slice_starts_with(name, "0x")) {
            stack_reader_push(stacks, address,
                              intern_frame_at(stacks->reading->builder, name, slice_of("")));
            return;
        }
        stack_reader_push(stacks, address, 0);
    }
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct slice rest = line;
    if (line_take_token(&rest, "#"))
        return NULL;
    if (!line_take_token(&rest, "---")) {
        if (parser->is_in_block && line_is_unfinished(parser->stacks.reading, line)) {
            reading_note_damage(parser->stacks.reading,
                                "it ends in the middle of a thread's stack, which is left out");
            parser->is_in_block = false;
        }
        if (parser->is_in_block)
            push_addresses(&parser->stacks, line);
        return NULL;
    }
    TRY(finish_block(parser));
    if (line_take_token(&rest, "threadz") || line_take_token(&rest, "- no stack trace for"))
        return NULL;
    if (!starts_block(line))
        return line_reject(parser->stacks.reading, line, "\"--- Thread ... stack: ---\"");
    parser->is_in_block = true;
    parser->sample = read_thread(parser->stacks.reading->builder, line);
    return NULL;
}

static struct error *read_threads(struct reading *reading)
{
    struct input *input = reading->input;
    TRY(builder_add_column(reading->builder, "thread", "count", &input->default_column));
    input->columns.items->is_exact = true;
    input->columns.items->period = 1;
    CLEANUP(parser_deinit)
    struct parser parser = {.stacks = {.reading = reading, .style = ADDRESSES_AFTER_LEAF}};
    TRY(stack_reader_read_rows(&parser.stacks, reading->bytes, read_line, &parser));
    input->facts.has_handler_frames = true;
    return finish_block(&parser);
}

static bool recognize(struct slice bytes)
{
    struct slice line;
    return lines_take_content(&bytes, &line) &&
           (slice_starts_with(line, "--- threadz ") || starts_block(line));
}

const struct format threadz_format = {"thread stacks", recognize, read_threads};
