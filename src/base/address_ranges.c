#include "base/address_ranges.h"

#include "base/memory.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, FEW_RANGES = 512 };

static int compare_ranges(const void *left, const void *right)
{
    const struct address_range *a = left;
    const struct address_range *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->owner, b->owner);
}

static bool is_sorted(const address_ranges *ranges)
{
    for (size_t i = 1; i < ranges->count; i++) {
        if (compare_ranges(&ranges->items[i - 1], &ranges->items[i]) > 0)
            return false;
    }
    return true;
}

static void sort_by_digit(address_ranges *ranges, unsigned shift)
{
    size_t places[DIGIT_VALUES + 1] = {0};
    vector_foreach (range, ranges)
        places[(range->start >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        places[digit] += places[digit - 1];
    struct address_range *sorted = allocate(ranges->count, sizeof *sorted);
    vector_foreach (range, ranges)
        sorted[places[(range->start >> shift) % DIGIT_VALUES]++] = *range;
    free(ranges->items);
    ranges->items = sorted;
    ranges->capacity = ranges->count;
}

/* Uses a radix sort, which is several times as fast as qsort on the symbols of a whole library. */
void address_ranges_sort(address_ranges *ranges)
{
    if (is_sorted(ranges))
        return;
    if (ranges->count <= FEW_RANGES) {
        vector_sort(ranges, compare_ranges);
        return;
    }
    uint64_t varying = 0;
    vector_foreach (range, ranges)
        varying |= range->start ^ ranges->items[0].start;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS)
        sort_by_digit(ranges, shift);
    for (size_t first = 0, after = 0; first < ranges->count; first = after) {
        while (after < ranges->count && ranges->items[after].start == ranges->items[first].start)
            after++;
        if (after - first > 1)
            qsort(ranges->items + first, after - first, sizeof *ranges->items, compare_ranges);
    }
}

void address_ranges_flatten(address_ranges *ranges)
{
    address_ranges_sort(ranges);
    AUTO_VECTOR address_ranges open = {0};
    address_ranges flat = {0};
    vector_reserve(&flat, ranges->count);
    uint64_t position = 0;
    for (size_t i = 0; i <= ranges->count; i++) {
        uint64_t stop = i < ranges->count ? ranges->items[i].start : UINT64_MAX;
        while (open.count && position < stop) {
            struct address_range piece = vector_last(&open);
            if (piece.end <= stop)
                open.count--;
            if (piece.end <= position)
                continue;
            piece.start = position;
            position = piece.end = MIN(piece.end, stop);
            vector_push(&flat, piece);
        }
        position = stop;
        if (i < ranges->count)
            vector_push(&open, ranges->items[i]);
    }
    vector_deinit(ranges);
    *ranges = flat;
}

static int compare_address_to_range(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct address_range *range = element;
    return address < range->start ? -1 : address >= range->end;
}

uint32_t address_ranges_find(const address_ranges *ranges, uint64_t address)
{
    if (ranges->count == 0)
        return NO_ID;
    const struct address_range *range =
        bsearch(&address, ranges->items, ranges->count, sizeof *range, compare_address_to_range);
    return range ? range->owner : NO_ID;
}
