/* The output of `perf script`: for each sample a header, and then its frames, leaf first.
 * Blank lines mean nothing here; a sample ends where the next begins. */
#include "formats/lines.h"
#include "formats/perf_script/frames.h"
#include "formats/perf_script/header.h"

enum { PERF_DEPTH_LIMIT = 127, LINES_TO_RECOGNIZE = 1000 };

struct parser {
    struct reading *reading;
    struct script_frames frames;
    struct sample_header header;
    bool is_in_sample;
    bool has_chains;
    bool has_objects;
    size_t deepest;
};

static void parser_deinit(struct parser *parser)
{
    script_frames_deinit(&parser->frames);
}

static uint32_t intern_labels(struct recording *recording, const struct sample_header *header)
{
    struct label labels[3];
    size_t count = 0;
    if (header->thread.size)
        labels[count++] = (struct label){
            .key = recording_intern_text(recording, "thread"),
            .text = recording_intern_string(recording, header->thread),
        };
    if (header->pid >= 0)
        labels[count++] = (struct label){header->pid, recording_intern_text(recording, "pid"),
                                         .is_numeric = true};
    if (header->tid >= 0)
        labels[count++] = (struct label){header->tid, recording_intern_text(recording, "tid"),
                                         .is_numeric = true};
    return recording_intern_labels(recording, (struct labels){labels, count});
}

static struct error *add_sample(struct reading *reading, const struct sample_header *header,
                                struct sample sample)
{
    struct slice event = header->event.size ? header->event : slice_of("samples");
    bool is_time = header->period >= 0 && (slice_starts_with(event, "cpu-clock") ||
                                           slice_starts_with(event, "task-clock"));
    size_t index;
    TRY(reading_find_column(reading, event, is_time ? "nanoseconds" : "count", &index));
    struct column *column = &reading->input->columns.items[index];
    int64_t weight = header->period >= 0 ? header->period : 1;
    column->period = column->total_count == 0 || column->period == weight ? weight : 0;
    return column_add(column, input_intern_sample(reading->input, sample), weight, 1);
}

static struct error *finish_sample(struct parser *parser)
{
    struct reading *reading = parser->reading;
    if (parser->is_in_sample && parser->frames.chain.count == 0)
        script_frames_add(&parser->frames, parser->header.rest);
    struct id_list locations = script_frames_take(&parser->frames);
    if (!parser->is_in_sample)
        return NULL;
    parser->is_in_sample = false;
    parser->deepest = MAX(parser->deepest, locations.count);
    struct sample sample = {.labels = intern_labels(reading->recording, &parser->header)};
    TRY(reading_intern_stack(reading, locations, &sample.stack));
    return add_sample(reading, &parser->header, sample);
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
    parser->is_in_sample = false;
    return line_reject(parser->reading, line, "a frame, or the start of a sample");
}

/* Frames are indented by a tab, or by spaces if the text was pasted. But spaces also pad the
 * headers of samples that have no call chain, so those must show that they are headers. */
static bool parse_header(struct slice line, struct sample_header *header)
{
    if (*line.data == '\t' || !sample_header_parse(line, header))
        return false;
    if (header->has_time || *line.data != ' ' || !script_frame_starts(line))
        return true;
    return header->event.size ? header->tid >= 0 || header->period >= 0
                              : header->thread.size == 0 && header->pid >= 0;
}

/* A comment, or what --show-task-events and the like add. */
static bool is_aside(struct slice line)
{
    return *line.data == '#' || (*line.data != '\t' && slice_find(line, "PERF_RECORD_"));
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
    if (is_aside(line))
        return finish_sample(parser);
    if (!parse_header(line, &header)) {
        if (!is_blank(*line.data)) {
            TRY(finish_sample(parser));
            return line_reject(parser->reading, line, "the start of a sample");
        }
        if (!parser->has_chains && !script_frame_starts(line) && parser->frames.chain.count == 0)
            script_frames_add(&parser->frames, parser->header.rest);
        return read_frame(parser, line);
    }
    TRY(finish_sample(parser));
    if (is_cut_header(parser, &header, line))
        return line_reject(parser->reading, line, "a whole sample");
    parser->header = header;
    parser->is_in_sample = true;
    return NULL;
}

static struct error *read_perf_script(struct reading *reading)
{
    CLEANUP(parser_deinit) struct parser parser = {.reading = reading, .frames.reading = reading};
    TRY(lines_read(reading, reading->bytes, read_line, &parser));
    TRY(finish_sample(&parser));
    if (reading->input->columns.count == 0)
        return reading_error_at_line(reading, slice_end(reading->bytes),
                                     "the file ends before its first sample does");
    struct facts *facts = &reading->input->facts;
    facts->producer = PRODUCER_PERF;
    facts->stacks = parser.has_chains ? STACKS_UNCHECKED : STACKS_ABSENT;
    facts->depth_limit = parser.deepest == PERF_DEPTH_LIMIT ? PERF_DEPTH_LIMIT : 0;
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
        if (is_aside(line))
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
