/* What can be fuzzed: each reader under its name in format_list.h, and the targets below. */
#pragma once

#include "shell/session.h"

/* Feeds the bytes to a target. Aborts if there is none of that name. */
void fuzz_target_run(const char *name, struct slice bytes);

/* These take an ELF file. For the unwinder, its last bytes are also the stack. */
void fuzz_binary(struct slice bytes);
void fuzz_unwinder(struct slice bytes);

/* Puts the first input in use, and runs statements on it, whether or not they fail. */
void fuzz_reports(struct session *session, const char *statements);

/* Gives whether a profile was loaded. Aborts if a load that failed has changed the recording. */
bool load_or_change_nothing(struct recording *recording, struct slice bytes);

/* Aborts unless the properties that hold of every profile hold of the one in use. */
void check_properties(struct session *session);

/* A file in memory that holds the bytes. */
struct scratch_file {
    int descriptor;
    char *path;
};

struct scratch_file scratch_file_of(struct slice bytes);
void scratch_file_deinit(struct scratch_file *file);
