#include "shell/command.h"

static struct error *run(struct request *request)
{
    json_t *report = request_begin_json(request);
    json_t *values = report ? put_object(report, "options") : NULL;
    AUTO_TABLE struct table table = {.layout = "lL"};
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option *option = &option_table[i];
        const char *value = request->options.spelt[i];
        bool is_default = strings_equal(value, option->default_value);
        if (values)
            put_text(values, option->name, value);
        table_format(&table, is_default ? STYLE_PLAIN : STYLE_HEADING, "%s=%s", option->name,
                     value);
        if (!is_default)
            table_format(&table, STYLE_FAINT, "# by default %s",
                         option->default_value[0] ? option->default_value : "unset");
        table_end_row(&table);
    }
    if (!report)
        table_write(&table, &request->output);
    return NULL;
}

const struct command options_command = {
    .name = "options",
    .aliases = {"o"},
    .usage = "",
    .summary = "the value of each option",
    .details = "Set one with name=value, and clear it with name= alone. A colon alone clears "
               "focus, ignore, hide, tagfocus and tagignore. After a report's name, name=value "
               "holds for that report only.",
    .examples = {"options", "focus=negaSearch", "top granularity=lines"},
    .group = COMMANDS_SESSION,
    .works_without_profile = true,
    .run = run,
};
