/* Noticing that a mapped file has shrunk or was written over, which would otherwise end in SIGBUS
 * or in wrong results. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* From now on, what a watched file has lost reads as zeros, and reading it counts as an interrupt
 * until watch_take_change has told why. */
void watch_catch_faults(void);

/* `bytes` are a whole mapping, and must stay mapped until watch_end. That takes NULL too. */
NEVER_NULL struct watch *watch_begin(const char *name, struct slice bytes);
void watch_end(struct watch *watch);

/* Whether the file is no longer what was mapped. False for NULL. */
bool watch_has_changed(struct watch *watch);

/* Fails, with a name, if any files have changed since the last call, even if their watch has
 * ended. No other thread may be running. */
MUST_CHECK struct error *watch_take_change(void);
