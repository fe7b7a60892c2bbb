#include "analysis/coverage/coverage.h"
#include "analysis/coverage/findings.h"
#include "shell/scene.h"
#include "symbols/source_frames.h"

/* Modules of several inputs that look the same share a row. */
struct row_key {
    const char *file;
    uint32_t path;
    uint32_t build_id;
    uint32_t kind;
    uint32_t is_refused;
};

struct row {
    uint32_t module;
    struct name_source source;
    struct cost cost;
    enum leaf_class worst; /* of its addresses */
    bool has_own_names;
};

typedef VECTOR(struct row) row_vector;

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first;
    const struct row *b = second;
    int result = COMPARE(llabs(b->cost.flat), llabs(a->cost.flat));
    if (!result)
        result = COMPARE(llabs(b->cost.cum), llabs(a->cost.cum));
    return result ? result : COMPARE(a->module, b->module);
}

static struct error *gather_rows(const struct view *view, row_vector *rows)
{
    struct places *places = view->frames->places;
    AUTO_KEY_POOL KEY_POOL(struct row_key) keys = {0};
    AUTO_FREE struct step *steps = NEW_ARRAY(struct step, view->steps.count);
    for (size_t i = 0; i < view->frames->all.count; i++) {
        uint32_t location = view->frames->all.items[i].location;
        uint32_t id = recording_location(view->recording, location)->module;
        const struct module *module = recording_module(view->recording, id);
        struct name_source source = places_name_source(places, id);
        struct row_key key = {source.path, module->path, module->build_id, module->kind,
                              source.refusal != NULL};
        steps[i].node = key_pool_intern(&keys, &key);
        if (steps[i].node == rows->count)
            vector_push(rows, (struct row){id, source});
        const struct place *place = place_of(places, location);
        struct row *row = &rows->items[steps[i].node];
        row->worst = MAX(row->worst, place->leaf_class);
        row->has_own_names |= place->uses_given_frames;
    }
    AUTO_FREE struct cost *costs = NULL;
    TRY(tally_by_key(view, steps, rows->count + 1, &costs));
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        rows->items[i].cost = costs[i];
        if (costs[i].cum || costs[i].flat)
            rows->items[kept++] = rows->items[i];
    }
    rows->count = kept;
    vector_sort(rows, compare_rows);
    return NULL;
}

/* Each is NULL where there is nothing to say. */
struct facts_of_row {
    const char *path, *build_id, *file, *debug_file, *problem, *advice;
};

static struct facts_of_row facts_of(const struct recording *recording, const struct row *row)
{
    const struct module *module = recording_module(recording, row->module);
    const struct binary *binary = row->source.binary;
    const char *build_id = module->build_id || !binary
                               ? recording_string(recording, module->build_id)
                               : binary_build_id(binary);
    const char *debug_problem = binary ? binary_debug_problem(binary) : NULL;
    return (struct facts_of_row){
        .path = module->path ? recording_string(recording, module->path) : NULL,
        .build_id = build_id[0] ? build_id : NULL,
        .file = row->source.path,
        .debug_file = binary ? binary_debug_path(binary) : NULL,
        .problem = row->source.refusal ? row->source.refusal : debug_problem,
        .advice = row->worst ? advice_for_unnamed(recording, row->module, row->worst) : NULL,
    };
}

static void write_fact(struct output *output, const char *heading, const char *text)
{
    enum { INDENT = 4, HEADING_WIDTH = 10 };
    if (!text)
        return;
    output_format(output, "%*s%-*s", INDENT, "", HEADING_WIDTH, heading);
    output_paragraph(output, INDENT + HEADING_WIDTH, INDENT + HEADING_WIDTH, text);
}

static void show_row(struct output *output, json_t *list, const struct scene *scene,
                     const struct row *row)
{
    struct facts_of_row facts = facts_of(scene->view.recording, row);
    const char *name = places_module_name(scene->view.frames->places, row->module);
    name = name[0] ? name : "[unknown]";
    if (list) {
        json_t *entry = append_object(list);
        put_text(entry, "name", name);
        put_amount(entry, "flat", &scene->amounts, row->cost.flat);
        put_amount(entry, "cum", &scene->amounts, row->cost.cum);
        put_text(entry, "path", facts.path);
        put_text(entry, "build_id", facts.build_id);
        put_text(entry, "file", facts.file);
        put_text(entry, "debug_file", facts.debug_file);
        put_text(entry, "problem", facts.problem);
        put_text(entry, "advice", facts.advice);
        return;
    }
    output_styled(output, STYLE_HEADING, name);
    output_format(output, ": flat %s, cum %s\n", percent_text(&scene->amounts, row->cost.flat).text,
                  percent_text(&scene->amounts, row->cost.cum).text);
    bool is_where_recorded = facts.path && facts.file && strings_equal(facts.path, facts.file);
    write_fact(output, "recorded", is_where_recorded ? NULL : facts.path);
    const char *no_file = row->has_own_names ? "none; the profile has names" : "none";
    write_fact(output, "file", facts.file ? facts.file : no_file);
    write_fact(output, "build id", facts.build_id);
    write_fact(output, "debug",
               facts.debug_file || !row->source.binary ? facts.debug_file : "none");
    write_fact(output, "problem", facts.problem);
    write_fact(output, "to do", facts.advice);
}

static struct error *run(struct request *request)
{
    struct view_settings current = options_for_view(&request->options);
    struct view_settings settings = coverage_view_settings(&current);
    AUTO_SCENE struct scene scene = {0};
    AUTO_VECTOR row_vector rows = {0};
    TRY(scene_init_with(&scene, request, &settings, VIEW_STACKS, false));
    TRY(gather_rows(&scene.view, &rows));
    json_t *report = scene_begin_report(&scene, request, view_cum_source(&scene.view));
    json_t *list = report ? put_array(report, "binaries") : NULL;
    vector_foreach (row, &rows)
        show_row(&request->output, list, &scene, row);
    return NULL;
}

const struct command binaries_command = {
    .name = "binaries",
    .usage = "",
    .summary = "the file behind each module",
    .details = "For each module with samples: its share, the file and the debug file that name its "
               "addresses, why a file was refused, and what to do where names are missing.",
    .examples = {"binaries", "binary_path=/opt/debug; binaries"},
    .group = COMMANDS_INPUTS,
    .run = run,
};
