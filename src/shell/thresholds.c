#include "shell/thresholds.h"

static const struct threshold {
    enum option_id option;
    const char *command; /* the one that checks it */
} thresholds[] = {
    {OPTION_min_coverage, "coverage"},
    {OPTION_max_regression, "diff"},
};

bool option_is_threshold(const struct option *option)
{
    for (size_t i = 0; i < ARRAY_LENGTH(thresholds); i++) {
        if (option == &option_table[thresholds[i].option])
            return true;
    }
    return false;
}

struct error *refuse_empty_threshold(const struct option *option, const char *value)
{
    if (!option_is_threshold(option) || !value || value[0])
        return NULL;
    return error_create(ERROR_USAGE, "%s= has no value, so nothing would be checked", option->name);
}

void thresholds_note_change(struct unchecked_thresholds *unchecked, const struct options *options,
                            const struct options *old)
{
    for (size_t i = 0; i < ARRAY_LENGTH(thresholds); i++) {
        enum option_id id = thresholds[i].option;
        if (!strings_equal(options->spelt[id], old->spelt[id]))
            unchecked->values[id] = options->spelt[id][0] ? options->spelt[id] : NULL;
    }
}

struct error *thresholds_note_command(struct unchecked_thresholds *unchecked, const char *command,
                                      const struct options *options,
                                      const struct options *of_session)
{
    for (size_t i = 0; i < ARRAY_LENGTH(thresholds); i++) {
        enum option_id id = thresholds[i].option;
        if (!options->spelt[id][0])
            continue;
        if (strings_equal(command, thresholds[i].command))
            unchecked->values[id] = NULL;
        else if (!strings_equal(options->spelt[id], of_session->spelt[id]))
            return error_create(ERROR_FAILED, "`%s` does not check %s; `%s` does", command,
                                option_table[id].name, thresholds[i].command);
    }
    return NULL;
}

struct error *thresholds_require_checked(const struct unchecked_thresholds *unchecked)
{
    for (size_t i = 0; i < ARRAY_LENGTH(thresholds); i++) {
        enum option_id id = thresholds[i].option;
        if (unchecked->values[id])
            return error_create(ERROR_USAGE, "%s=%s was never checked: run `%s` while it is set",
                                option_table[id].name, unchecked->values[id],
                                thresholds[i].command);
    }
    return NULL;
}
