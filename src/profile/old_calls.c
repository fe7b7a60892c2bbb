#include "profile/builder.h"

uint32_t address_space_locate(const struct address_space *space, struct recording *recording,
                              struct input *input, uint64_t address, unsigned flags)
{
    struct recording_builder builder = {recording, input};
    return builder_intern_location(&builder, builder_translate(&builder, space, address, flags));
}

uint32_t recording_intern_location(struct recording *recording, struct location location)
{
    return key_pool_intern(&recording->locations, &location);
}
