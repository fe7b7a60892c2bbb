/* The stack of each thread of a process, in blocks that start
 * "--- Thread ADDRESS (name: NAME/TID) stack: ---". */
#include "formats/legacy/stack_builder.h"
#include "formats/lines.h"

struct parser {
    struct stack_builder builder;
    bool is_in_block;
    uint32_t labels;
    uint32_t previous_stack;
};

static void parser_deinit(struct parser *parser)
{
    stack_builder_deinit(&parser->builder);
}

static bool starts_block(struct slice line)
{
    return line_take_token(&line, "--- Thread ") && slice_ends_with(line, "stack: ---");
}

static uint32_t label_thread(struct recording *recording, struct slice line)
{
    const char *start = slice_find(line, "(name: ");
    const char *slash = memrchr(line.data, '/', line.size);
    if (!start || !slash || slash < start)
        return 0;
    struct slice number = slice_between(slash + 1, slice_end(line));
    uint64_t tid = 0;
    slice_take_decimal(&number, &tid);
    struct label labels[] = {
        {.key = recording_intern_text(recording, "thread")},
        {.number = (int64_t)tid, .is_numeric = true},
    };
    labels[0].text =
        recording_intern_string(recording, slice_between(start + strlen("(name: "), slash));
    labels[1].key = recording_intern_text(recording, "tid");
    return recording_intern_labels(recording, (struct labels){labels, ARRAY_LENGTH(labels)});
}

/* A block without addresses has the stack of the one before. */
static struct error *finish_block(struct parser *parser)
{
    struct input *input = parser->builder.reading->input;
    if (!parser->is_in_block)
        return NULL;
    parser->is_in_block = false;
    uint32_t index;
    if (parser->builder.depth)
        TRY(stack_builder_finish(&parser->builder, parser->labels, &index));
    else
        index = input_intern_sample(input, (struct sample){parser->previous_stack, parser->labels});
    parser->previous_stack = input->samples.items[index].stack;
    return column_add(input->columns.items, index, 1, 1);
}

/* Every "0x" number is a frame. A colon after one introduces its name. */
static void push_addresses(struct stack_builder *builder, struct slice line)
{
    for (struct slice word; slice_take_word(&line, &word);) {
        uint64_t address;
        if (!slice_starts_with(word, "0x") || !slice_take_hex(&word, &address))
            continue;
        struct slice name = slice_trim(line);
        if (slice_equals(word, ":") && name.size && !slice_starts_with(name, "0x")) {
            stack_builder_push(builder, address,
                               intern_frame_at(builder->reading->recording, name, slice_of("")));
            return;
        }
        stack_builder_push(builder, address, 0);
    }
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct slice rest = line;
    if (line_take_token(&rest, "#"))
        return NULL;
    if (!line_take_token(&rest, "---")) {
        if (parser->is_in_block)
            push_addresses(&parser->builder, line);
        return NULL;
    }
    TRY(finish_block(parser));
    if (line_take_token(&rest, "threadz") || line_take_token(&rest, "- no stack trace for"))
        return NULL;
    if (!starts_block(line))
        return line_reject(parser->builder.reading, line, "\"--- Thread ... stack: ---\"");
    parser->is_in_block = true;
    parser->labels = label_thread(parser->builder.reading->recording, line);
    return NULL;
}

static struct error *read_threads(struct reading *reading)
{
    struct input *input = reading->input;
    TRY(reading_add_column(reading, "thread", "count", &input->default_column));
    input->columns.items->is_exact = true;
    input->columns.items->period = 1;
    CLEANUP(parser_deinit)
    struct parser parser = {.builder = {.reading = reading, .style = ADDRESSES_AFTER_LEAF}};
    struct slice blocks = stack_builder_take_map(&parser.builder, reading->bytes);
    TRY(lines_read(reading, blocks, read_line, &parser));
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
