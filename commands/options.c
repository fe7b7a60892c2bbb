#include "report/settings.h"
#include "shell/request.h"

static struct error *run(struct request *request)
{
    struct settings_report *settings = NEW_REPORT(struct settings_report, &request->report, NULL);
    settings->rows = REPORT_ARRAY(request->report, struct setting_row, OPTION_COUNT);
    settings->row_count = OPTION_COUNT;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        settings->rows[i] = (struct setting_row){option_table[i].name, request->options.spelt[i],
                                                 option_table[i].default_value};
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
    .renderer = &settings_renderer,
    .run = run,
};
