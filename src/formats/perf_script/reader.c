/* The output of `perf script`: for each sample a header, and then its frames, leaf first.
 * Blank lines mean nothing here; a sample ends where the next begins. */
#include "formats/lines.h"
#include "formats/perf_script/frames.h"
#include "formats/perf_script/samples.h"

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
};

static void parser_deinit(struct parser *parser)
{
    script_frames_deinit(&parser->frames);
    script_samples_deinit(&parser->samples);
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

/* Whether the file ends in a line that lacks the object which frames have had so far. */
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

/* Frames are indented by a tab, or by spaces if the text was pasted. But spaces also pad the
 * headers of samples that have no call chain, so a line that starts with a space and could be a
 * frame needs more evidence to count as a header. */
static bool parse_header(struct slice line, struct sample_header *header)
{
    if (*line.data == '\t' || !sample_header_parse(line, header))
        return false;
    if (header->has_time || *line.data != ' ' || !script_frame_starts(line))
        return true;
    return header->event.size ? header->tid >= 0 || header->period >= 0
                              : header->thread.size == 0 && header->pid >= 0;
}

/* perf reports so, among the samples, where it could not decode an instruction trace. */
static bool is_trace_error(struct slice line)
{
    return line_take_token(&line, "instruction trace error type ") ||
           line_take_token(&line, "unknown AUX error type ");
}

/* A comment, an error, or what --show-task-events and the like add. */
static bool is_no_sample(struct slice line)
{
    return *line.data == '#' ||
           (*line.data != '\t' && (slice_find(line, "PERF_RECORD_") || is_trace_error(line)));
}

static bool parse_deferred_header(struct slice line, uint64_t *cookie)
{
    if (*line.data == '\t' || !slice_take_suffix(&line, "]"))
        return false;
    struct slice digits = slice_take_last_word(&line);
    return slice_ends_with(line, "DEFERRED CALLCHAIN [cookie: ") && slice_to_hex(digits, cookie);
}

/* Whether the file ends in a header that lacks something which the one before it had. */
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
    if (is_no_sample(line)) {
        parser->reading->input->facts.trace_errors += is_trace_error(line);
        return finish_block(parser);
    }
    if (parse_deferred_header(line, &cookie)) {
        TRY(finish_block(parser));
        parser->block = BLOCK_DEFERRED_CHAIN;
        parser->cookie = cookie;
        return NULL;
    }
    if (!parse_header(line, &header)) {
        if (!is_blank(*line.data)) {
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

static struct error *read_perf_script(struct reading *reading)
{
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading,
                                                   .frames.builder = reading->builder,
                                                   .samples.builder = reading->builder};
    TRY(lines_read(reading, reading->bytes, read_line, &parser));
    TRY(finish_block(&parser));
    TRY(script_samples_finish(&parser.samples));
    if (reading->input->columns.count == 0)
        return reading_error_at_line(reading, slice_end(reading->bytes),
                                     "the file ends before its first sample does");
    struct facts *facts = &reading->input->facts;
    facts->producer = PRODUCER_PERF;
    facts->stacks = parser.has_chains ? STACKS_UNCHECKED : STACKS_ABSENT;
    facts->depth_limit = parser.samples.deepest == PERF_DEPTH_LIMIT ? PERF_DEPTH_LIMIT : 0;
    return NULL;
}

/* Logs have times and words that end in a colon too, so there must be a frame as well, or else
 * every field of a header. */
static bool recognize_perf_script(struct slice bytes)
{
    bool follows_header = false;
    struct slice line;
    for (size_t count = 0; count < LINES_TO_RECOGNIZE && lines_take(&bytes, &line); count++) {
        struct sample_header header;
        uint64_t cookie;
        if (parse_deferred_header(line, &cookie))
            return true;
        if (is_no_sample(line))
            continue;
        if (!parse_header(line, &header))
            return follows_header && script_frame_starts(line) &&
                   (*line.data == '\t' || (*line.data == ' ' && slice_ends_with(line, ")")));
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
