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

uint32_t intern_frame_at(struct recording *recording, struct slice name, struct slice place)
{
    struct given_frame frame = {.line = take_line_number(&place)};
    frame.file = recording_intern_string(recording, place);
    struct given_function function = {
        .name = recording_intern_string(recording, name),
        .file = frame.file,
    };
    frame.function = recording_intern_given_function(recording, function);
    return recording_intern_given_frames(recording, (struct given_frames){&frame, 1});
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
    struct slice place = slice_of("");
    const char *opening = slice_ends_with(name, ")") ? memrchr(name.data, '(', name.size) : NULL;
    if (opening && is_blank(opening[-1])) {
        place = slice_between(opening + 1, slice_end(name) - 1);
        name = slice_between(name.data, opening);
    }
    name = slice_find(name, "generated stub/JIT") ? slice_of("STUB") : slice_trim(name);
    if (name.size)
        address_names_add(parser->names, id,
                          intern_frame_at(parser->reading->recording, name, place));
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
