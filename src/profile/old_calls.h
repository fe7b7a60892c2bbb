/* Calls that go once their last users have moved to builder.h. */
#pragma once

struct address_space;
uint32_t address_space_locate(const struct address_space *space, struct recording *recording,
                              struct input *input, uint64_t address, unsigned flags);
uint32_t recording_intern_location(struct recording *recording, struct location location);
