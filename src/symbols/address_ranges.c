#include "symbols/address_ranges.h"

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

void address_ranges_flatten(address_ranges *ranges)
{
    if (!is_sorted(ranges))
        vector_sort(ranges, compare_ranges);
    AUTO_VECTOR address_ranges open = {0};
    address_ranges flat = {0};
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
