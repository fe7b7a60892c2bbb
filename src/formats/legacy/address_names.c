#include "formats/legacy/address_names.h"

#include "formats/lines.h"

struct java_parser {
    struct reading *reading;
    struct address_names *names;
};

void address_names_add(struct address_names *names, uint64_t address, uint32_t frames)
{
    if (key_pool_intern(&names->addresses, &address) == names->frames.count)
        vector_push(&names->frames, frames);
}

uint32_t address_names_find(const struct address_names *names, uint64_t address)
{
    uint32_t id = key_pool_find(&names->addresses, &address);
    return id < names->frames.count ? names->frames.items[id] : 0;
}

uint32_t intern_frame_at(struct recording_builder *builder, struct slice name,
                         struct slice file_and_line)
{
    struct given_frame frame = {.line = take_line_number(&file_and_line)};
    frame.file = builder_intern_string(builder, file_and_line);
    struct given_function function = {
        .name = builder_intern_string(builder, name),
        .file = frame.file,
    };
    frame.function = builder_intern_given_function(builder, function);
    return builder_intern_given_frames(builder, (struct given_frames){&frame, 1});
}

static struct error *read_java_name(void *context, struct slice line)
{
    struct java_parser *parser = context;
    struct slice name = slice_trim_start(line);
    if (slice_starts_with(name, "#") || slice_starts_with(name, "---"))
        return NULL;
    uint64_t id;
    if (!slice_starts_with(name, "0x") || !slice_take_hex(&name, &id))
        return line_reject(parser->reading, line, "the number and the name of a frame");
    struct slice file_and_line = slice_of("");
    const char *opening = slice_ends_with(name, ")") ? memrchr(name.data, '(', name.size) : NULL;
    if (opening && is_blank(opening[-1])) {
        file_and_line = slice_between(opening + 1, slice_end(name) - 1);
        name = slice_between(name.data, opening);
    }
    name = slice_find(name, "generated stub/JIT") ? slice_of("STUB") : slice_trim(name);
    if (name.size)
        address_names_add(parser->names, id,
                          intern_frame_at(parser->reading->builder, name, file_and_line));
    return NULL;
}

struct error *address_names_read_java(struct address_names *names, struct reading *reading,
                                      struct slice text)
{
    return lines_read(reading, text, read_java_name, &(struct java_parser){reading, names});
}

void address_names_deinit(struct address_names *names)
{
    key_pool_deinit(&names->addresses);
    vector_deinit(&names->frames);
}
