#include "render/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "render/text.h"

enum { SIGNIFICANT_DIGITS = 15 };

static json_t *put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, check_allocation(value));
    return value;
}

json_t *json_text(const char *text)
{
    AUTO_BUFFER struct buffer valid = {0};
    text_add_valid(&valid, slice_of(text));
    return check_allocation(json_stringn_nocheck(buffer_text(&valid), valid.size));
}

void put_text(json_t *object, const char *key, const char *text)
{
    put(object, key, text ? json_text(text) : json_null());
}

void put_integer(json_t *object, const char *key, int64_t value)
{
    put(object, key, json_integer(value));
}

void put_boolean(json_t *object, const char *key, bool value)
{
    put(object, key, json_boolean(value));
}

void put_integer_if(json_t *object, const char *key, bool is_known, int64_t value)
{
    put(object, key, is_known ? json_integer(value) : json_null());
}

void put_amount(json_t *object, const char *key, const struct amounts *amounts, int64_t value)
{
    double quotient = (double)value / amounts->divisor;
    if (amounts->divisor == 1)
        put_integer(object, key, value);
    else if (quotient == trunc(quotient) && fabs(quotient) < (double)INT64_MAX)
        put_integer(object, key, (int64_t)quotient);
    else
        put(object, key, isfinite(quotient) ? json_real(quotient) : json_null());
}

json_t *put_array(json_t *object, const char *key)
{
    return put(object, key, json_array());
}

json_t *put_object(json_t *object, const char *key)
{
    return put(object, key, json_object());
}

json_t *append_object(json_t *array)
{
    json_t *object = check_allocation(json_object());
    json_array_append_new(array, object);
    return object;
}

void put_node(json_t *object, const struct view *view, const struct node *node)
{
    const struct frames *frames = view->frames;
    const struct frame *frame = view_frame_of_step(view, node->frame);
    const struct function_group *group =
        node->group == NO_ID ? NULL : &view->naming.groups.items[node->group];
    const struct function *function = group ? frames_function(frames, group->function) : NULL;
    bool is_generic = function && !view->settings.naming.templates;
    put_text(object, "name", node->name);
    put_text(object, "bare_name",
             function
                 ? frames_string(frames, function->names[is_generic ? NAME_GENERIC : NAME_BARE])
                 : node->name);
    put_text(object, "full_name", group ? group->full_name : node->name);
    put_text(object, "module",
             frame && frame->module_name ? frames_string(frames, frame->module_name) : NULL);

    enum granularity granularity = view->settings.granularity;
    if (granularity != GRANULARITY_FUNCTIONS && granularity != GRANULARITY_MODULES)
        put_text(object, "file", node->file ? frames_string(frames, node->file) : NULL);
    if (granularity == GRANULARITY_LINES || granularity == GRANULARITY_ADDRESSES)
        put_integer_if(object, "line", node->line, node->line);
}

void put_label(json_t *object, const struct recording *recording, const struct label *label)
{
    put_text(object, "key", recording_string(recording, label->key));
    if (label->is_numeric)
        put_integer(object, "label", label->number);
    else
        put_text(object, "label", recording_string(recording, label->text));
    if (label->unit)
        put_text(object, "unit", recording_string(recording, label->unit));
}

void put_address(json_t *object, const char *key, uint64_t address)
{
    AUTO_FREE char *text = string_format("0x%" PRIx64, address);
    put_text(object, key, text);
}

void put_vertex(json_t *object, const struct graph *graph, uint32_t index,
                const struct amounts *amounts)
{
    const struct vertex *vertex = &graph->vertices.items[index];
    put_node(object, graph->view, graph_node(graph, index));
    put_amount(object, "flat", amounts, vertex->cost.flat);
    put_amount(object, "cum", amounts, vertex->cost.cum);
    put_integer_if(object, "calls", vertex->calls, vertex->calls);
}

json_t *json_report(const char *command)
{
    json_t *report = check_allocation(json_object());
    put_text(report, "command", command);
    return report;
}

static int add_to_buffer(const char *bytes, size_t size, void *buffer)
{
    buffer_add(buffer, (struct slice){bytes, size});
    return 0;
}

void output_json(struct output *output, const json_t *report)
{
    /* Escaping all but ASCII keeps the control characters of Latin-1 from the terminal. */
    size_t flags = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS);
    json_dump_callback(report, add_to_buffer, &output->text, flags);
    buffer_add_byte(&output->text, '\n');
}
