/* The stacks of threads that wait. The kernel gives an ordinary user no sample at a switch, but the
 * stack of a sleeping thread can be read without waking it. The thread might wake meanwhile, so a
 * copy is used only once the switches show that it did not. */
#pragma once

#include "record/outbox.h"

struct sleeper {
    struct thread_id thread;
    uint64_t last_switch;
    uint64_t last_switch_in;
    uint64_t last_sample; /* when the kernel last gave its whole stack at a switch */
    bool is_blocked;      /* since that switch */
    bool is_unvisited;    /* its index is in `unvisited` */

    uint64_t copy_end;  /* when its stack was last copied */
    bool copy_is_stale; /* it has run between its `last_switch` of that time and `copy_end` */
};

struct sleeping_stack {
    uint32_t sleeper;
    struct kernel_entry entry;
    struct buffer bytes;
};

/* The most stacks that a round copies, and the most nanoseconds that it spends on them, so that the
 * rings are not left to overflow. */
enum { COPIES_PER_ROUND = 64, COPYING_TIME = 1000000 };

/* A zeroed one is empty and ready. */
struct sleepers {
    KEY_POOL(uint32_t) tids;
    VECTOR(struct sleeper) list; /* parallel to `tids` */
    id_vector unvisited;         /* those that may be in a wait whose stack is not copied yet */
    struct sleeping_stack copies[COPIES_PER_ROUND];
    size_t copy_count;
    uint64_t last_block; /* the latest time at which any thread blocked */
};

/* Takes a switch. They may come in any order. */
void sleepers_note_switch(struct sleepers *sleepers, const struct origin *origin, uint16_t misc);

/* Says that the stack of the wait which begins at this time is known already. */
void sleepers_note_sample(struct sleepers *sleepers, const struct origin *origin);

/* Whether any switch of the thread has been noted. */
bool sleepers_know(const struct sleepers *sleepers, uint32_t tid);

/* To be called whenever the rings have been drained. It adds the copies of the round before that
 * have proved good, and copies the stacks of the threads that have blocked since. */
void sleepers_visit(struct sleepers *sleepers, struct outbox *outbox);

void sleepers_deinit(struct sleepers *sleepers);
