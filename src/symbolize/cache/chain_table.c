#include "symbolize/cache/chain_table.h"

#include "base/byte_reader.h"
#include "base/memory.h"

/* The encoding is little-endian words: the strings, the sources, and then the answers. */

struct file_stamp file_stamp_of(const struct stat *status)
{
    return (struct file_stamp){status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
}

const struct answer *chain_table_find(const struct chain_table *answers, uint64_t address,
                                      enum source_detail detail)
{
    uint32_t id = key_pool_find(&answers->addresses, &address);
    bool is_known = id != NO_ID && answers->by_address.items[id].detail >= detail;
    return is_known ? &answers->by_address.items[id] : NULL;
}

static const char *keep_string(struct chain_table *answers, const char *text)
{
    return blob_pool_text(&answers->strings, blob_pool_intern(&answers->strings, slice_of(text)));
}

static void set_answer(struct chain_table *answers, uint64_t address, struct answer answer)
{
    uint32_t id = key_pool_intern(&answers->addresses, &address);
    vector_extend(&answers->by_address, id + 1U);
    answers->by_address.items[id] = answer;
}

struct inline_chain chain_table_add(struct chain_table *answers, uint64_t address,
                                    struct answer answer)
{
    struct source_frame *frames =
        arena_allocate(&answers->frames, answer.chain.count * sizeof *frames);
    for (size_t i = 0; i < answer.chain.count; i++) {
        frames[i] = answer.chain.frames[i];
        frames[i].name = keep_string(answers, frames[i].name);
        frames[i].declared_file = keep_string(answers, frames[i].declared_file);
        frames[i].file = keep_string(answers, frames[i].file);
    }
    answer.chain.frames = frames;
    set_answer(answers, address, answer);
    return answer.chain;
}

void chain_table_add_source(struct chain_table *answers, const char *path,
                            const struct stat *status)
{
    AUTO_FREE char *absolute = realpath(path, NULL);
    struct answer_source source = {
        .stamp = file_stamp_of(status),
        .path = blob_pool_intern(&answers->strings, slice_of(absolute ? absolute : path)),
    };
    key_pool_intern(&answers->sources, &source);
}

static void write_word(struct buffer *out, uint64_t value, size_t size)
{
    value = htole64(value);
    buffer_add(out, (struct slice){(const char *)&value, size});
}

static void write_u32(struct buffer *out, uint64_t value)
{
    write_word(out, value, sizeof(uint32_t));
}

static void write_string(const struct chain_table *answers, const char *text, struct buffer *out)
{
    write_u32(out, blob_pool_find(&answers->strings, slice_of(text)));
}

static void write_answer(const struct chain_table *answers, struct answer answer,
                         struct buffer *out)
{
    write_u32(out, answer.detail);
    write_u32(out, answer.chain.count);
    for (size_t i = 0; i < answer.chain.count; i++) {
        const struct source_frame *frame = &answer.chain.frames[i];
        write_string(answers, frame->name, out);
        write_string(answers, frame->declared_file, out);
        write_u32(out, frame->declared_line);
        write_u32(out, frame->is_local);
        write_string(answers, frame->file, out);
        write_u32(out, frame->line);
    }
}

void chain_table_encode(const struct chain_table *answers, struct buffer *out)
{
    write_u32(out, answers->strings.blobs.count);
    vector_foreach (text, &answers->strings.blobs) {
        buffer_add(out, *text);
        buffer_add_byte(out, '\0');
    }
    write_u32(out, answers->sources.count);
    vector_foreach (source, &answers->sources) {
        write_u32(out, source->path);
        buffer_add(out, (struct slice){(const char *)&source->stamp, sizeof source->stamp});
    }
    for (size_t i = 0; i < answers->addresses.count; i++) {
        write_word(out, answers->addresses.items[i], sizeof(uint64_t));
        write_answer(answers, answers->by_address.items[i], out);
    }
}

static const char *read_pooled_string(const struct chain_table *answers, struct byte_reader *reader)
{
    uint64_t id = read_u32(reader);
    if (id < blob_pool_count(&answers->strings))
        return blob_pool_text(&answers->strings, (uint32_t)id);
    byte_reader_fail(reader);
    return "";
}

static void read_source(struct chain_table *answers, struct byte_reader *reader)
{
    const char *path = read_pooled_string(answers, reader);
    struct slice recorded = read_bytes(reader, sizeof(struct file_stamp));
    struct stat status = {0};
    bool is_there = stat(path, &status) == 0;
    struct file_stamp stamp = file_stamp_of(&status);
    if (is_there && slices_equal(recorded, (struct slice){(const char *)&stamp, sizeof stamp}))
        chain_table_add_source(answers, path, &status);
    else
        byte_reader_fail(reader);
}

static void read_answer(struct chain_table *answers, struct byte_reader *reader)
{
    uint64_t address = read_u64(reader);
    enum source_detail detail = read_u32(reader) ? SOURCE_LINES : SOURCE_INLINES;
    uint64_t count = read_u32(reader);
    if (count > bytes_left(reader).size) {
        byte_reader_fail(reader);
        return;
    }
    struct source_frame *frames = arena_allocate(&answers->frames, count * sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        frames[i].name = read_pooled_string(answers, reader);
        frames[i].declared_file = read_pooled_string(answers, reader);
        frames[i].declared_line = (uint32_t)read_u32(reader);
        frames[i].is_local = read_u32(reader);
        frames[i].file = read_pooled_string(answers, reader);
        frames[i].line = (uint32_t)read_u32(reader);
    }
    set_answer(answers, address, (struct answer){{frames, count}, detail});
}

void chain_table_decode(struct chain_table *answers, struct slice bytes)
{
    struct byte_reader reader = byte_reader_of(bytes, false);
    for (uint64_t left = read_u32(&reader); left && bytes_remain(&reader); left--)
        blob_pool_intern(&answers->strings, read_string(&reader));
    for (uint64_t left = read_u32(&reader); left && !reader.failed; left--)
        read_source(answers, &reader);
    while (bytes_remain(&reader))
        read_answer(answers, &reader);
    if (reader.failed)
        chain_table_deinit(answers);
}

void chain_table_deinit(struct chain_table *answers)
{
    key_pool_deinit(&answers->addresses);
    vector_deinit(&answers->by_address);
    key_pool_deinit(&answers->sources);
    blob_pool_deinit(&answers->strings);
    arena_deinit(&answers->frames);
    *answers = (struct chain_table){0};
}
