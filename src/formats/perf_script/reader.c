/* The output of `perf script`: for each sample a header, and then its frames, leaf first.
 * Blank lines mean nothing here; a sample ends where the next begins. */
#include "formats/lines.h"
#include "formats/perf/events.h"
#include "formats/perf_script/frames.h"
#include "formats/perf_script/samples.h"
#include "profile/event_name.h"

enum { PERF_DEPTH_LIMIT = 127, LINES_TO_RECOGNIZE = 1000 };

/* What the frames that are being read belong to. */
enum block { BLOCK_NONE, BLOCK_SAMPLE, BLOCK_DEFERRED_CHAIN };

struct parser {
    struct reading *reading;
    struct script_frames frames;
    struct script_samples samples;
    enum block block;
    struct sample_header header; /* of the latest sample */
    uint64_t cookie;             /* of the latest deferred call chain */
    bool has_chains;
    bool has_objects;

    /* What the comments of --header say about the events. */
    enum stack_source stated_stacks;
    bool mixes_stack_sources;
    uint64_t stated_depth_limit;
    VECTOR(struct slice) event_comments;
};

static void parser_deinit(struct parser *parser)
{
    script_frames_deinit(&parser->frames);
    script_samples_deinit(&parser->samples);
    vector_deinit(&parser->event_comments);
}

static struct error *finish_block(struct parser *parser)
{
    struct script_frames *frames = &parser->frames;
    enum block block = parser->block;
    parser->block = BLOCK_NONE;
    if (block == BLOCK_SAMPLE && frames->chain.count == 0)
        script_frames_add(frames, parser->header.rest);
    uint64_t cookie;
    bool is_deferred = script_frames_take_cookie(frames, &cookie);
    struct id_list stack = script_frames_take(frames);
    if (block == BLOCK_DEFERRED_CHAIN)
        return script_samples_complete(&parser->samples, parser->cookie, stack);
    if (block == BLOCK_NONE)
        return NULL;
    return is_deferred ? script_samples_defer(&parser->samples, &parser->header, stack, cookie)
                       : script_samples_add(&parser->samples, &parser->header, stack);
}

/* What -F +brstack prints after a call chain: "0xFROM/0xTO/FLAGS" for each branch. */
static bool is_branch_stack(struct slice line)
{
    uint64_t address;
    line = slice_trim_start(line);
    return slice_take_hex(&line, &address) && slice_starts_with(line, "/0x");
}

/* Whether this frame was cut short: the file ends in it, and it lacks the "(object)" that earlier
 * frames had. */
static bool is_cut_frame(const struct parser *parser, struct slice line)
{
    return parser->has_objects && !slice_ends_with(line, ")") &&
           line_is_unfinished(parser->reading, line);
}

static struct error *read_frame(struct parser *parser, struct slice line)
{
    if (!is_cut_frame(parser, line) && script_frames_add(&parser->frames, line)) {
        parser->has_chains = true;
        parser->has_objects |= vector_last(&parser->frames.chain).has_object;
        return NULL;
    }
    if (!script_frame_starts(line) && script_frames_add_source(&parser->frames, line))
        return NULL;
    if (is_branch_stack(line))
        return NULL;
    parser->block = BLOCK_NONE;
    return line_reject(parser->reading, line, "a frame, or the start of a sample");
}

/* A frame that has lost its indentation is known by its "(object)". */
static bool is_unindented_frame(struct slice line)
{
    return script_frame_starts(line) && slice_ends_with(line, ")");
}

/* Frames are indented by a tab, or by spaces if the text was pasted. But spaces also pad the
 * headers of samples that have no call chain, so a line that starts with a space and could be a
 * frame needs more evidence to count as a header. */
static bool parse_header(struct slice line, struct sample_header *header)
{
    if (*line.data == '\t' || !sample_header_parse(line, header))
        return false;
    if (header->has_time || !script_frame_starts(line))
        return true;
    if (*line.data != ' ')
        return header->event.size || !is_unindented_frame(line);
    return header->event.size ? header->tid >= 0 || header->period >= 0
                              : header->thread.size == 0 && header->pid >= 0;
}

/* Whether the line is perf's report that it could not decode a part of an instruction trace. */
static bool is_trace_error(struct slice line)
{
    return line_take_token(&line, "instruction trace error type ") ||
           line_take_token(&line, "unknown AUX error type ");
}

/* What -F +srccode prints after a sample, as "|12  x++;", or a message of perf's that `2>&1`
 * caught. */
static bool is_aside(struct slice line)
{
    return (slice_take_prefix(&line, "|") && line.size && is_digit(*line.data)) ||
           slice_starts_with(line, "[ perf record: ");
}

/* A comment, an error, or what --show-task-events and the like add. */
static bool is_no_sample(struct slice line)
{
    return *line.data == '#' ||
           (*line.data != '\t' && (slice_find(line, "PERF_RECORD_") || is_trace_error(line)));
}

/* What --show-lost-events adds: "... PERF_RECORD_LOST lost 100". */
static struct error *add_lost_samples(struct facts *facts, struct slice line)
{
    uint64_t count;
    if (!slice_to_decimal(slice_take_last_word(&line), &count) ||
        !slice_ends_with(line, "PERF_RECORD_LOST lost "))
        return NULL;
    if (count > INT64_MAX - facts->lost_samples)
        return overflow_error();
    facts->lost_samples += count;
    return NULL;
}

/* The value of "NAME = VALUE" in the description of an event; empty if it is not there. */
static struct slice event_attribute(struct slice event, const char *label)
{
    const char *start = slice_find(event, label);
    struct slice rest =
        slice_between(start ? start + strlen(label) : slice_end(event), slice_end(event));
    struct slice value = rest;
    slice_take_field(&rest, ',', &value);
    return value;
}

static enum stack_source stack_source_of(struct slice event)
{
    struct slice fields = event_attribute(event, ", sample_type = ");
    if (slice_find(fields, "STACK_USER"))
        return STACKS_UNWOUND; /* by perf, as it wrote the text */
    if (slice_find(event_attribute(event, ", branch_sample_type = "), "CALL_STACK"))
        return STACKS_LBR;
    if (!slice_find(fields, "CALLCHAIN"))
        return STACKS_ABSENT;
    return event_attribute(event, ", exclude_callchain_user = ").size ? STACKS_UNCHECKED
                                                                      : STACKS_FRAME_POINTERS;
}

static void read_event_comment(struct parser *parser, struct slice event)
{
    vector_push(&parser->event_comments, event);
    enum stack_source source = stack_source_of(event);
    if (source == STACKS_ABSENT)
        return;
    parser->mixes_stack_sources |=
        parser->stated_stacks != STACKS_ABSENT && parser->stated_stacks != source;
    parser->stated_stacks = source;
    uint64_t limit;
    if (slice_to_decimal(event_attribute(event, ", sample_max_stack = "), &limit))
        parser->stated_depth_limit = MAX(parser->stated_depth_limit, limit);
}

static struct error *read_no_sample(struct parser *parser, struct slice line)
{
    struct facts *facts = &parser->reading->input->facts;
    if (slice_starts_with(line, "# event : "))
        read_event_comment(parser, line);
    facts->trace_errors += is_trace_error(line);
    TRY(add_lost_samples(facts, line));
    TRY(finish_block(parser));
    struct sample_header header;
    if (*line.data != '#' && !line_is_unfinished(parser->reading, line) &&
        sample_header_parse(line, &header))
        script_samples_add_record(&parser->samples, &header);
    return NULL;
}

static bool parse_deferred_header(struct slice line, uint64_t *cookie)
{
    if (*line.data == '\t' || !slice_take_suffix(&line, "]"))
        return false;
    struct slice digits = slice_take_last_word(&line);
    return slice_ends_with(line, "DEFERRED CALLCHAIN [cookie: ") && slice_to_hex(digits, cookie);
}

/* Whether this sample was cut short: the file ends in its header, and it lacks the call chain, the
 * event or the "(object)" that earlier samples had. */
static bool is_cut_header(const struct parser *parser, const struct sample_header *header,
                          struct slice line)
{
    const struct sample_header *previous = &parser->header;
    return line_is_unfinished(parser->reading, line) &&
           (parser->has_chains || (previous->event.size && !header->event.size) ||
            (slice_ends_with(previous->rest, ")") && !slice_ends_with(header->rest, ")")));
}

static struct error *read_line(void *context, struct slice line)
{
    struct parser *parser = context;
    struct sample_header header;
    uint64_t cookie;
    if (is_aside(line))
        return NULL;
    if (is_no_sample(line))
        return read_no_sample(parser, line);
    if (parse_deferred_header(line, &cookie)) {
        TRY(finish_block(parser));
        parser->block = BLOCK_DEFERRED_CHAIN;
        parser->cookie = cookie;
        return NULL;
    }
    if (!parse_header(line, &header)) {
        if (!is_blank(*line.data) && !is_unindented_frame(line)) {
            TRY(finish_block(parser));
            return line_reject(parser->reading, line, "the start of a sample");
        }
        if (!parser->has_chains && !script_frame_starts(line) && parser->frames.chain.count == 0)
            script_frames_add(&parser->frames, parser->header.rest);
        return read_frame(parser, line);
    }
    TRY(finish_block(parser));
    if (is_cut_header(parser, &header, line))
        return line_reject(parser->reading, line, "a whole sample");
    parser->header = header;
    parser->block = BLOCK_SAMPLE;
    return NULL;
}

static void describe_stacks(const struct parser *parser, struct facts *facts)
{
    bool is_stated = parser->stated_stacks != STACKS_ABSENT && !parser->mixes_stack_sources;
    facts->stacks = is_stated ? parser->stated_stacks : STACKS_UNCHECKED;
    if (!parser->has_chains)
        facts->stacks = STACKS_ABSENT;
    /* `perf script` has a limit of its own, so one is known only if some stack reaches it. */
    size_t deepest = parser->samples.deepest;
    if (deepest == PERF_DEPTH_LIMIT || deepest == parser->stated_depth_limit)
        facts->depth_limit = (uint32_t)deepest;
}

/* Gives the event's sample type the name that it has in perf.data. */
static void add_level_to_type(struct recording_builder *builder, struct slice event)
{
    struct slice name = event_attribute(event, "# event : name = ");
    uint32_t type = blob_pool_find(&builder->recording->strings, name);
    AUTO_BUFFER struct buffer text = {0};
    event_name_write_with_level(name, event_attribute(event, ", exclude_user = ").size > 0,
                                event_attribute(event, ", exclude_kernel = ").size > 0, &text);
    vector_foreach (column, &builder->input->columns) {
        if (column->type == type && !slice_equals(name, OFF_CPU_EVENT_NAME))
            column->type = builder_intern_string(builder, buffer_slice(&text));
    }
}

static struct error *read_perf_script(struct reading *reading)
{
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading,
                                                   .stated_stacks = STACKS_ABSENT,
                                                   .frames.builder = reading->builder,
                                                   .samples.builder = reading->builder};
    TRY(lines_read(reading, reading->bytes, read_line, &parser));
    TRY(finish_block(&parser));
    vector_foreach (event, &parser.event_comments)
        add_level_to_type(reading->builder, *event);
    TRY(script_samples_finish(&parser.samples));
    if (reading->input->columns.count == 0)
        return reading_error_at_line(reading, slice_end(reading->bytes),
                                     "the file ends before its first sample is complete");
    struct facts *facts = &reading->input->facts;
    facts->producer = PRODUCER_PERF;
    describe_stacks(&parser, facts);
    return NULL;
}

/* Logs have times and words that end in a colon too, so there must be a frame as well, or else
 * every field of a header. */
static bool recognize_perf_script(struct slice bytes)
{
    bool follows_header = false;
    struct sample_header first = {0};
    struct slice line;
    for (size_t count = 0; count < LINES_TO_RECOGNIZE && lines_take(&bytes, &line); count++) {
        struct sample_header header;
        uint64_t cookie;
        if (parse_deferred_header(line, &cookie))
            return true;
        if (slice_find(line, " PERF_RECORD_SWITCH") && parse_header(line, &header) &&
            header.has_time && header.tid >= 0)
            return true;
        if (is_no_sample(line) || is_aside(line))
            continue;
        if (!parse_header(line, &header))
            return follows_header && script_frame_starts(line) &&
                   (*line.data == '\t' || slice_ends_with(line, ")"));
        /* All headers have the same fields, so a line above with others is from a log. */
        if (follows_header &&
            (header.has_time != first.has_time || (header.tid < 0) != (first.tid < 0)))
            return false;
        first = follows_header ? first : header;
        bool has_numbers = header.tid >= 0 || header.period >= 0;
        if (header.has_time && header.event.size && header.tid >= 0 && header.thread.size)
            return true;
        if ((header.has_time || (header.event.size && has_numbers)) &&
            script_frame_starts(header.rest))
            return true;
        follows_header = true;
    }
    return false;
}

const struct format perf_script_format = {"perf script", recognize_perf_script, read_perf_script};
