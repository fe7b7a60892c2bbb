#include <inttypes.h>
#include <time.h>

#include "shell/command.h"

struct info {
    const struct recording *recording;
    struct id_list inputs;
    struct table table;
    json_t *report; /* in place of the table */
};

static void add_fact(struct info *info, const char *key, const char *heading, const char *text)
{
    if (text[0] && info->report) {
        put_text(info->report, key, text);
    } else if (text[0]) {
        table_add(&info->table, STYLE_HEADING, heading);
        table_add(&info->table, STYLE_PLAIN, text);
        table_end_row(&info->table);
    }
}

static void add_origin(struct info *info, const struct input *input)
{
    const struct recording *recording = info->recording;
    const struct facts *facts = &input->facts;
    const struct module *program = recording_module(recording, input->main_module);
    char started[sizeof "-2147483648-01-01 00:00:00 UTC"] = "";
    time_t seconds = facts->start_time / NANOSECONDS_PER_SECOND;
    struct tm calendar;
    if (facts->start_time && gmtime_r(&seconds, &calendar))
        strftime(started, sizeof started, "%F %T UTC", &calendar);
    add_fact(info, "file", "File", input->name);
    add_fact(info, "format", "Format", input->format);
    add_fact(info, "program", "Program", recording_string(recording, program->path));
    add_fact(info, "build_id", "Build id", recording_string(recording, program->build_id));
    add_fact(info, "command_line", "Command", recording_string(recording, facts->command_line));
    add_fact(info, "architecture", "Machine", recording_string(recording, facts->architecture));
    add_fact(info, "kernel", "Kernel", recording_string(recording, facts->kernel_release));
    add_fact(info, "started", "Started", started);
    add_fact(info, "damage", "Cut short", recording_string(recording, facts->damage));
    AUTO_BUFFER struct buffer comments = {0};
    vector_foreach (comment, &input->comments)
        buffer_add_item(&comments, "; ", recording_string(recording, *comment));
    add_fact(info, "comments", "Comments", buffer_text(&comments));
}

static void add_extent(struct info *info)
{
    double duration = 0;
    for (size_t i = 0; i < info->inputs.count; i++)
        duration += (double)info->recording->inputs.items[info->inputs.items[i]]->facts.duration;
    int64_t nanoseconds = duration < (double)INT64_MAX ? (int64_t)duration : 0;
    if (info->report) {
        put_integer(info->report, "profiles", (int64_t)info->inputs.count);
        put_integer_if(info->report, "duration", nanoseconds, nanoseconds);
        return;
    }
    AUTO_FREE char *count = string_format("%zu, merged", info->inputs.count);
    add_fact(info, NULL, "Profiles", info->inputs.count > 1 ? count : "");
    add_fact(info, NULL, "Duration", nanoseconds ? duration_text(nanoseconds).text : "");
}

static struct error *add_sample_types(struct info *info, const struct request *request)
{
    CLEANUP(measure_deinit) struct measure current = {0};
    TRY(measure_init(&current, info->recording, info->inputs, request->options.sample_index));
    AUTO_VECTOR name_vector types = {0};
    shared_sample_types(info->recording, info->inputs, &types);
    json_t *list = info->report ? put_array(info->report, "sample_types") : NULL;
    for (size_t i = 0; i < types.count; i++) {
        AUTO_FREE char *index = string_format("%zu", i);
        CLEANUP(measure_deinit) struct measure measure = {0};
        TRY(measure_init(&measure, info->recording, info->inputs, index));
        struct amounts amounts = amounts_of(&measure, measure.total, request->options.unit, 1);
        bool is_current = measure.sources.items[0].values == current.sources.items[0].values;
        if (list) {
            json_t *entry = append_object(list);
            put_text(entry, "type", measure.type);
            put_text(entry, "unit", measure.unit);
            put_amount(entry, "total", &amounts, measure.total);
            put_integer_if(entry, "samples", measure.count && !measure.is_exact, measure.count);
            put_boolean(entry, "selected", is_current);
            continue;
        }
        AUTO_FREE char *total = describe_total(&measure, &amounts);
        table_add(&info->table, STYLE_HEADING, i ? "" : "Sample types");
        table_format(&info->table, STYLE_PLAIN, "%s %zu %s: %s", is_current ? "*" : " ", i,
                     measure.type, total);
        table_end_row(&info->table);
    }
    return NULL;
}

static struct error *run(struct request *request)
{
    CLEANUP(selection_deinit) struct selection selection = session_selection(request->session);
    struct info info = {
        .recording = request->session->recording,
        .inputs = id_list_of(&selection.inputs),
        .table.layout = "lL",
        .report = request_begin_json(request),
    };
    if (info.inputs.count == 1)
        add_origin(&info, info.recording->inputs.items[info.inputs.items[0]]);
    add_extent(&info);
    struct error *error = add_sample_types(&info, request);
    table_write(&info.table, &request->output);
    table_deinit(&info.table);
    return error;
}

const struct command info_command = {
    .name = "info",
    .usage = "",
    .summary = "the profile's origin and sample types",
    .details = "Shows what the file says about itself, and the unfiltered total of each sample "
               "type. A star marks the type that reports use; type another's name to switch.",
    .examples = {"info"},
    .group = COMMANDS_INPUTS,
    .run = run,
};
