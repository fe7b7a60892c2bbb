#include "render/renderer.h"

void render_json(struct output *output, const struct renderer *renderer,
                 const struct report *report, const char *command)
{
    struct json json = {.output = output};
    /* A person at a terminal wants Ctrl-C to act at once, and a file is replaced only when it is
     * complete. Any other reader is a program, to which half an object is of no use. */
    output->is_all_or_nothing = !output->is_terminal && !output->path;
    json_begin_object(&json, NULL);
    json_put_text(&json, "command", command);
    renderer->put_json(&json, report);
    if (report->is_trimmed)
        json_put_boolean(&json, "trimmed", true);
    json_end_object(&json);
    buffer_add_byte(&output->text, '\n');
}
