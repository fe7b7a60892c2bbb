#include "record/settings.h"

#include "base/memory.h"

struct record_settings record_settings_copy(const struct record_settings *settings)
{
    struct record_settings copy = *settings;
    copy.command = (string_vector){0};
    vector_foreach (word, &settings->command)
        vector_push(&copy.command, string_copy(*word));
    return copy;
}

void record_settings_deinit(struct record_settings *settings)
{
    string_vector_deinit(&settings->command);
}
