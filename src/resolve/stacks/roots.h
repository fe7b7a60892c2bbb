/* Whether a stack ends where a healthy one does. */
#pragma once

#include "resolve/stacks/checker.h"

/* What kind of code a stack's outermost frame is, from the most to the least healthy. */
enum root_kind {
    ROOT_ENTRY = 1,      /* nothing calls it: _start, clone3 */
    ROOT_START_UP,       /* the C library's way to main or to a thread's function */
    ROOT_MAIN,           /* the program's own start */
    ROOT_KERNEL,         /* any other kernel code */
    ROOT_SYSTEM_LIBRARY, /* unnamed code of a library that starts programs or threads */
    ROOT_UNNAMED,        /* other unnamed code of a file */
    ROOT_GENERATED,
    ROOT_ORDINARY,
};

enum root_kind root_kind_of(struct checker *checker, uint32_t location);

/* Whether a stack lacks nothing at its root end, even though it is as deep as the limit. */
bool reaches_entry_point(struct checker *checker, struct id_list stack);

/* Whether a walk along frame pointers has reached its natural end, so that garbage after `stack`
 * does no harm. */
bool is_end_of_frame_chain(struct checker *checker, struct id_list stack);

/* The verdict on a native or unchecked stack that is not empty, and was not cut by a limit. */
enum stack_fault root_fault(struct checker *checker, struct id_list stack);

/* The verdict on a stack from the processor's last branch record, which is not empty. */
enum stack_fault lbr_root_fault(struct checker *checker, struct id_list stack);
