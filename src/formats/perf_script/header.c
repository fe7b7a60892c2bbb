#include "formats/perf_script/header.h"

#include "profile/units.h"

/* The widths to which perf pads a period and an address with blanks. A thread id is narrower. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 16 };

static bool parse_number(struct slice word, int64_t *number)
{
    uint64_t digits;
    if (!slice_to_decimal(word, &digits) || digits > INT64_MAX)
        return false;
    *number = (int64_t)digits;
    return true;
}

/* A task that has exited has the number -1. */
static bool parse_task(struct slice word, int64_t *number)
{
    return slice_equals(word, "-1") || parse_number(word, number);
}

/* "SECONDS.FRACTION:", where the fraction has six digits, or nine with --ns. */
static bool parse_time(struct slice word, uint64_t *time)
{
    enum { NANOSECOND_DIGITS = 9 };
    uint64_t seconds;
    uint64_t fraction;
    if (!slice_take_suffix(&word, ":") || !slice_take_decimal(&word, &seconds) ||
        !slice_take_prefix(&word, ".") || !slice_to_decimal(word, &fraction))
        return false;
    for (size_t digits = word.size; digits < NANOSECOND_DIGITS; digits++)
        fraction *= 10;
    for (size_t digits = word.size; digits > NANOSECOND_DIGITS; digits--)
        fraction /= 10;
    if (__builtin_mul_overflow(seconds, NANOSECONDS_PER_SECOND, time) ||
        __builtin_add_overflow(*time, fraction, time))
        *time = UINT64_MAX;
    return true;
}

static bool is_event(struct slice word)
{
    return word.size > 1 && slice_ends_with(word, ":") && !is_digit(*word.data) &&
           *word.data != ':';
}

static bool parse_cpu(struct slice word, int64_t *cpu)
{
    return slice_take_prefix(&word, "[") && slice_take_suffix(&word, "]") && parse_task(word, cpu);
}

/* What -F +misc prints: the mode that the processor was in. */
static bool is_mode(struct slice word)
{
    return word.size == 1 && strchr("KUHGg", *word.data);
}

static bool parse_task_pair(struct slice word, struct sample_header *header)
{
    struct slice first = word;
    int64_t pid = -1;
    if (slice_find(word, "/") && !(slice_take_field(&word, '/', &first) && parse_task(first, &pid)))
        return false;
    if (!parse_task(word, &header->tid))
        return false;
    header->pid = pid;
    return true;
}

/* Reads the fields before the time, from right to left. */
static void parse_thread(struct slice text, struct sample_header *header)
{
    struct slice rest = text;
    struct slice word = slice_take_last_word(&rest);
    if (is_mode(word) && slice_trim(rest).size)
        word = slice_take_last_word(&rest);
    if (parse_cpu(word, &header->cpu)) {
        text = rest;
        word = slice_take_last_word(&rest);
    }
    header->thread = slice_trim(parse_task_pair(word, header) ? rest : text);
}

/* Cuts the period off the end of `text`, in a header without a time. There a period looks like a
 * thread id, so a number counts as the period only if it is padded to PERIOD_WIDTH, or follows
 * "[cpu]" or "pid/tid". */
static void take_period(struct slice *text, struct sample_header *header)
{
    struct slice rest = *text;
    struct slice word = slice_take_last_word(&rest);
    struct slice before = slice_trim_end(rest);
    size_t width = slice_between(slice_end(before), slice_end(word)).size;
    struct slice neighbour = slice_take_last_word(&before);
    struct sample_header other = {.pid = -1};
    bool follows_thread =
        parse_cpu(neighbour, &other.cpu) || (parse_task_pair(neighbour, &other) && other.pid >= 0);
    if ((width >= PERIOD_WIDTH || follows_thread) && parse_number(word, &header->period))
        *text = rest;
}

static void parse_after_time(struct slice text, struct sample_header *header)
{
    struct slice rest = text;
    struct slice word = {0};
    slice_take_word(&rest, &word);
    /* An address is padded wider than a period, and can be all digits too. */
    bool is_address = text.size - rest.size >= ADDRESS_WIDTH;
    int64_t period = -1;
    struct slice after_period = rest;
    if (parse_number(word, &period))
        slice_take_word(&rest, &word);
    if (is_event(word)) {
        header->period = period;
        header->event = slice_head(word, word.size - 1);
        text = rest;
    } else if (period >= 0 && !is_address) {
        header->period = period;
        text = after_period;
    }
    header->rest = slice_trim_start(text);
}

static bool parse_without_time(struct slice line, struct sample_header *header)
{
    struct slice before = line;
    struct slice rest = line;
    for (struct slice word; slice_take_word(&rest, &word);) {
        if (is_event(word)) {
            before = slice_between(line.data, word.data);
            header->event = slice_head(word, word.size - 1);
            header->rest = slice_trim_start(rest);
            break;
        }
    }
    take_period(&before, header);
    parse_thread(before, header);
    return header->event.size || header->tid >= 0 || header->period >= 0;
}

bool sample_header_parse(struct slice line, struct sample_header *header)
{
    *header = (struct sample_header){.pid = -1, .tid = -1, .cpu = -1, .period = -1};
    struct slice rest = line;
    for (struct slice word; slice_take_word(&rest, &word);) {
        if (parse_time(word, &header->time)) {
            header->has_time = true;
            parse_thread(slice_between(line.data, word.data), header);
            parse_after_time(rest, header);
            return true;
        }
    }
    return parse_without_time(line, header);
}
