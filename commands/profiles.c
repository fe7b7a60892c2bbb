#include "shell/command.h"

enum role { ROLE_IN_USE = 1, ROLE_BASE = 2 };

static struct error *show_profile(struct request *request, json_t *list, struct table *table,
                                  uint32_t index, unsigned role)
{
    static const char *const role_names[] = {"", "in use", "base", "in use, base"};
    const struct recording *recording = request->session->recording;
    const struct input *input = recording->inputs.items[index];
    CLEANUP(measure_deinit) struct measure measure = {0};
    TRY(measure_init(&measure, recording, (struct id_list){&index, 1}, ""));
    struct amounts amounts = amounts_of(&measure, measure.total, request->options.unit, 1);
    if (list) {
        json_t *entry = append_object(list);
        put_integer(entry, "number", index + 1);
        put_text(entry, "file", input->name);
        put_text(entry, "format", input->format);
        put_text(entry, "sample_type", measure.type);
        put_text(entry, "unit", measure.unit);
        put_amount(entry, "total", &amounts, measure.total);
        put_boolean(entry, "in_use", role & ROLE_IN_USE);
        put_boolean(entry, "base", role & ROLE_BASE);
        return NULL;
    }
    AUTO_FREE char *total = describe_total(&measure, &amounts);
    table_format(table, STYLE_HEADING, "%u", index + 1);
    table_add(table, STYLE_GOOD, role_names[role]);
    table_add(table, STYLE_PLAIN, input->name);
    table_add(table, STYLE_PLAIN, total);
    table_add(table, STYLE_FAINT, input->format);
    table_end_row(table);
    return NULL;
}

static struct error *run(struct request *request)
{
    size_t count = request->session->recording->inputs.count;
    CLEANUP(selection_deinit) struct selection selection = session_selection(request->session);
    AUTO_FREE uint8_t *roles = NEW_ARRAY(uint8_t, count);
    vector_foreach (index, &selection.inputs)
        roles[*index] |= ROLE_IN_USE;
    vector_foreach (index, &selection.base)
        roles[*index] |= ROLE_BASE;

    json_t *report = request_begin_json(request);
    json_t *list = report ? put_array(report, "profiles") : NULL;
    AUTO_TABLE struct table table = {.layout = "RLLLL"};
    for (uint32_t index = 0; index < count; index++)
        TRY(show_profile(request, list, &table, index, roles[index]));
    table_write(&table, &request->output);
    return NULL;
}

const struct command profiles_command = {
    .name = "profiles",
    .usage = "",
    .summary = "the profiles that are loaded",
    .details = "Shows the numbers that `use` and `base` take.",
    .examples = {"profiles"},
    .group = COMMANDS_INPUTS,
    .run = run,
};
