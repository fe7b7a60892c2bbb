/* Noticing that a mapped file has shrunk or was written over, which would otherwise end in SIGBUS
 * or in wrong results. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* Installs a handler for SIGBUS. From now on, a read past the end of a watched file that has shrunk
 * gives zeros and sets the interrupt flag. watch_take_change clears that flag and names the
 * file. */
void watch_catch_faults(void);

/* `bytes` are a whole mapping, and must stay mapped until watch_end. watch_end accepts NULL. */
NEVER_NULL struct watch *watch_begin(const char *name, struct slice bytes);
void watch_end(struct watch *watch);

/* Whether the file is no longer what was mapped. False for NULL. */
bool watch_has_changed(struct watch *watch);

/* Gives an error that names a changed file, if any has changed since the last call, even one whose
 * watch has ended. No other thread may be running. */
MUST_CHECK struct error *watch_take_change(void);
