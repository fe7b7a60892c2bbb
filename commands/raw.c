#include <inttypes.h>

#include "analysis/snapshot.h"
#include "analysis/view/labels.h"
#include "shell/scene.h"

enum { SAMPLES_AT_PROMPT = 20 };

static void put_sample(json_t *entry, const struct snapshot *snapshot, size_t index)
{
    const struct sample *sample = &snapshot->input->samples.items[index];
    struct id_list stack = recording_stack(snapshot->recording, sample->stack);
    struct labels labels = recording_labels(snapshot->recording, sample->labels);
    json_t *values = put_array(entry, "values");
    vector_foreach (column, &snapshot->input->columns)
        json_array_append_new(values, json_integer(value_at(&column->values, index)));
    json_t *locations = put_array(entry, "locations");
    for (size_t i = 0; i < stack.count; i++)
        json_array_append_new(locations, json_integer(stack.items[i] + 1));
    json_t *list = put_array(entry, "labels");
    for (size_t i = 0; i < labels.count; i++)
        put_label(append_object(list), snapshot->recording, &labels.items[i]);
}

static void write_sample(struct output *output, const struct snapshot *snapshot, size_t index)
{
    const struct recording *recording = snapshot->recording;
    const struct sample *sample = &snapshot->input->samples.items[index];
    struct id_list stack = recording_stack(recording, sample->stack);
    struct labels labels = recording_labels(recording, sample->labels);
    vector_foreach (column, &snapshot->input->columns)
        output_format(output, " %10" PRId64, value_at(&column->values, index));
    output_format(output, ":");
    for (size_t i = 0; i < stack.count; i++)
        output_format(output, " %u", stack.items[i] + 1);
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < labels.count; i++)
        label_write_pair(recording, &labels.items[i], &text);
    output_line(output, STYLE_PLAIN, "%s", buffer_text(&text));
}

static void show_location(struct output *output, json_t *list, const struct recording *recording,
                          uint32_t id)
{
    const struct location *location = recording_location(recording, id);
    struct given_frames given = recording_given_frames(recording, location->given_frames);
    json_t *entry = list ? append_object(list) : NULL;
    json_t *frames = NULL;
    if (entry) {
        put_integer(entry, "id", id + 1);
        put_address(entry, "address", recording_address(recording, id));
        put_integer(entry, "mapping", location->module);
        frames = put_array(entry, "frames");
    } else {
        output_format(output, "%6u: 0x%" PRIx64 " M=%u%s", id + 1, recording_address(recording, id),
                      location->module, given.count ? "" : "\n");
    }
    for (size_t i = 0; i < given.count; i++) {
        const char *name = recording_string(
            recording, recording->given_functions.items[given.items[i].function].name);
        const char *file = recording_string(recording, given.items[i].file);
        json_t *frame = frames ? append_object(frames) : NULL;
        if (frame) {
            put_text(frame, "name", name);
            put_text(frame, "file", file);
            put_integer(frame, "line", given.items[i].line);
        } else {
            output_line(output, STYLE_PLAIN, "%s %s %s:%u", i ? "          inlined into" : "", name,
                        file, given.items[i].line);
        }
    }
}

static void show_mapping(struct output *output, json_t *list, const struct recording *recording,
                         uint32_t id)
{
    const struct module *module = recording_module(recording, id);
    const char *path = recording_string(recording, module->path);
    const char *build_id = recording_string(recording, module->build_id);
    if (!list) {
        output_line(output, STYLE_PLAIN, "%6u: 0x%" PRIx64 "/0x%" PRIx64 "/0x%" PRIx64 " %s %s", id,
                    module->start, module->end, module->file_offset, path, build_id);
        return;
    }
    json_t *entry = append_object(list);
    put_integer(entry, "id", id);
    put_address(entry, "start", module->start);
    put_address(entry, "end", module->end);
    put_address(entry, "offset", module->file_offset);
    put_text(entry, "path", path);
    put_text(entry, "build_id", build_id);
}

/* The array for a part of the report, or else its heading. */
static json_t *begin_part(struct request *request, const char *key, const char *heading)
{
    if (!request->report)
        output_line(&request->output, STYLE_HEADING, "%s", heading);
    return request->report ? put_array(request->report, key) : NULL;
}

static struct error *run(struct request *request)
{
    AUTO_SCENE struct scene scene = {0};
    CLEANUP(snapshot_deinit) struct snapshot snapshot = {0};
    TRY(scene_init_for_export(&scene, request));
    size_t most = request_screenful(request, SAMPLES_AT_PROMPT);
    TRY(snapshot_init(&snapshot, &scene.view, most));
    const struct recording *recording = snapshot.recording;
    scene_begin_report(&scene, request, view_cum_source(&scene.view));

    json_t *types = begin_part(request, "sample_types",
                               most < scene.view.samples.count ? "The first samples" : "Samples");
    vector_foreach (column, &snapshot.input->columns) {
        AUTO_FREE char *type = string_format("%s/%s", recording_string(recording, column->type),
                                             recording_string(recording, column->unit));
        if (types)
            json_array_append_new(types, json_text(type));
        else
            output_line(&request->output, STYLE_FAINT, "  column %td: %s",
                        column - snapshot.input->columns.items + 1, type);
    }
    json_t *samples = request->report ? put_array(request->report, "samples") : NULL;
    for (size_t i = 0; i < snapshot.input->samples.count; i++) {
        if (samples)
            put_sample(append_object(samples), &snapshot, i);
        else
            write_sample(&request->output, &snapshot, i);
        TRY(output_flush(&request->output));
    }
    json_t *locations = begin_part(request, "locations", "Locations");
    for (uint32_t id = 0; id < recording->locations.count; id++)
        show_location(&request->output, locations, recording, id);
    json_t *mappings = begin_part(request, "mappings", "Mappings");
    for (uint32_t id = 1; id < recording->modules.count; id++)
        show_mapping(&request->output, mappings, recording, id);
    return NULL;
}

const struct command raw_command = {
    .name = "raw",
    .usage = "[N] [FOCUS] [-IGNORE]",
    .summary = "what `proto` would write, as text",
    .details =
        "Samples with all their values and location numbers, leaf first; then the locations; "
        "then the mappings. Prints the first 20 samples on the screen at the prompt, and all "
        "of them otherwise.",
    .examples = {"raw", "raw > profile.txt"},
    .group = COMMANDS_EXPORTS,
    .arguments = TAKES_FILTERS,
    .run = run,
};
