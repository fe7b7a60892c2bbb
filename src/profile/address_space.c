#include "profile/address_space.h"

#include "base/bisect.h"

static bool ends_by(const void *mapping, const void *address)
{
    return ((const struct mapping *)mapping)->end <= *(const uint64_t *)address;
}

/* The index of the first mapping that ends after `address`. */
static size_t first_ending_after(const struct address_space *space, uint64_t address)
{
    return vector_count_preceding(&space->mappings, ends_by, &address);
}

void address_space_map(struct address_space *space, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    vector_reserve(&space->mappings, space->mappings.count + 2);
    struct mapping *old = space->mappings.items;
    size_t first = first_ending_after(space, mapping.start);
    size_t after = first;
    while (after < space->mappings.count && old[after].start < mapping.end)
        after++;

    struct mapping pieces[3];
    size_t count = 0;
    if (first < after && old[first].start < mapping.start) {
        pieces[count] = old[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (first < after && old[after - 1].end > mapping.end) {
        struct mapping tail = old[after - 1];
        tail.offset += mapping.end - tail.start;
        tail.start = mapping.end;
        pieces[count++] = tail;
    }
    memmove(old + first + count, old + after, (space->mappings.count - after) * sizeof *old);
    memcpy(old + first, pieces, count * sizeof *old);
    space->mappings.count += count - (after - first);
}

bool address_space_conflicts(const struct address_space *space, struct mapping mapping)
{
    for (size_t i = first_ending_after(space, mapping.start); i < space->mappings.count; i++) {
        const struct mapping *old = &space->mappings.items[i];
        if (old->start >= mapping.end)
            break;
        if (old->module != mapping.module ||
            old->offset - old->start != mapping.offset - mapping.start)
            return true;
    }
    return false;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    size_t index = first_ending_after(space, address);
    if (index == space->mappings.count || space->mappings.items[index].start > address)
        return NULL;
    return &space->mappings.items[index];
}

bool address_space_translate(const struct address_space *space, uint64_t address, unsigned flags,
                             struct location *location)
{
    *location = (struct location){.offset = address - !!(flags & LOCATION_RETURN), .flags = flags};
    const struct mapping *mapping = address_space_find(space, location->offset);
    if (!mapping)
        return false;
    location->offset += mapping->offset - mapping->start;
    location->module = mapping->module;
    return true;
}

void address_space_deinit(struct address_space *space)
{
    vector_deinit(&space->mappings);
}
