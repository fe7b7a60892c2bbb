/* Tells which heap profiles come from one process, although no format states its id. */
#pragma once

#include "profile/recording.h"

/* Sets the input's facts.dumped_process, dump_order and dump_time, if it is a dump and there is
 * evidence of its process. */
void identify_dump(const struct recording *recording, struct input *input);
