/* The record that describes a chunk's types: a table of strings, and a tree of elements with
 * attributes, like XML. Each `class` element has a `field` element for each field. */
#include "base/limits.h"
#include "formats/jfr/chunk.h"

static const struct {
    const char *name;
    enum jfr_encoding encoding;
    uint8_t size;
} primitives[] = {
    {"boolean", JFR_FIXED, 1}, {"byte", JFR_FIXED, 1},   {"float", JFR_FIXED, 4},
    {"double", JFR_FIXED, 8},  {"char", JFR_INTEGER, 2}, {"short", JFR_INTEGER, 2},
    {"int", JFR_INTEGER, 4},   {"long", JFR_INTEGER, 8}, {"java.lang.String", JFR_STRING},
};

struct parser {
    struct jfr_chunk *chunk;
    struct byte_reader reader;
    VECTOR(struct slice) strings;
};

static void parser_deinit(struct parser *parser)
{
    vector_deinit(&parser->strings);
}

static uint64_t read_int(struct parser *parser)
{
    return jfr_read_integer(parser->chunk, &parser->reader, sizeof(uint32_t));
}

static struct slice read_listed_string(struct parser *parser)
{
    uint64_t index = read_int(parser);
    if (index < parser->strings.count)
        return parser->strings.items[index];
    byte_reader_fail(&parser->reader);
    return slice_of("");
}

/* A class has only a name and an id, so those of a field cover both. */
static struct jfr_field read_attributes(struct parser *parser)
{
    struct jfr_field found = {0};
    for (uint64_t count = read_int(parser); count > 0 && !parser->reader.failed; count--) {
        struct slice key = read_listed_string(parser);
        struct slice value = read_listed_string(parser);
        if (slice_equals(key, "name"))
            found.name = value;
        else if (slice_equals(key, "id") || slice_equals(key, "class"))
            slice_to_decimal(value, &found.type_id);
        else if (slice_equals(key, "constantPool"))
            found.is_key = slice_equals(value, "true");
        else if (slice_equals(key, "dimension"))
            found.is_array = !slice_equals(value, "0");
    }
    return found;
}

static void add_type(struct jfr_chunk *chunk, struct slice name, uint64_t id)
{
    struct jfr_type type = {.name = name, .first_field = (uint32_t)chunk->fields.count};
    for (size_t i = 0; i < ARRAY_LENGTH(primitives); i++) {
        if (slice_equals(name, primitives[i].name)) {
            type.encoding = primitives[i].encoding;
            type.size = primitives[i].size;
        }
    }
    id_map_set(&chunk->type_ids, id, (uint32_t)chunk->types.count);
    vector_push(&chunk->types, type);
}

/* NOLINTBEGIN(misc-no-recursion): LIMIT_RECORD_NESTING bounds it. */
static void read_element(struct parser *parser, size_t depth)
{
    struct jfr_chunk *chunk = parser->chunk;
    struct slice name = read_listed_string(parser);
    struct jfr_field attributes = read_attributes(parser);
    if (slice_equals(name, "class")) {
        add_type(chunk, attributes.name, attributes.type_id);
    } else if (slice_equals(name, "field") && chunk->types.count) {
        vector_push(&chunk->fields, attributes);
        vector_last(&chunk->types).field_count++;
    }
    if (depth > LIMIT_RECORD_NESTING)
        byte_reader_fail(&parser->reader);
    for (uint64_t count = read_int(parser); count > 0 && !parser->reader.failed; count--)
        read_element(parser, depth + 1);
}
/* NOLINTEND(misc-no-recursion) */

static bool is_all_compressed(const struct jfr_chunk *chunk, const struct jfr_type *type)
{
    bool is = chunk->compresses_integers && type->encoding == JFR_RECORD && type->field_count > 0;
    for (size_t i = 0; is && i < type->field_count; i++) {
        const struct jfr_field *field = &chunk->fields.items[type->first_field + i];
        is = !field->is_array &&
             (field->is_key || (field->type && field->type->encoding == JFR_INTEGER));
    }
    return is;
}

struct error *jfr_read_metadata(struct jfr_chunk *chunk, struct byte_reader body)
{
    enum { LEADING_NUMBERS = 3 }; /* its start, its duration and its id */
    CLEANUP(parser_deinit) struct parser parser = {chunk, body};
    for (size_t i = 0; i < LEADING_NUMBERS; i++)
        jfr_read_integer(chunk, &parser.reader, sizeof(uint64_t));
    for (uint64_t count = read_int(&parser); count > 0 && !parser.reader.failed; count--)
        vector_push(&parser.strings, jfr_read_string(chunk, &parser.reader));
    read_element(&parser, 0);
    bool is_valid = !parser.reader.failed;
    vector_foreach (field, &chunk->fields) {
        field->type = jfr_type_with_id(chunk, field->type_id);
        is_valid &= field->type != NULL;
    }
    vector_foreach (type, &chunk->types)
        type->is_all_compressed = is_all_compressed(chunk, type);
    return is_valid ? NULL
                    : reading_error_at_byte(chunk->reading, body.next,
                                            "the description of types is damaged");
}
