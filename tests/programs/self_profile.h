/* Lets a program write a gperftools CPU profile of itself, with exact figures and no sampling. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Records `count` samples of 10 ms, whose leaf is the very call to this function. */
void self_profile_sample(unsigned long count);

/* Writes cpu.prof in the current folder. */
void self_profile_write(void);

#ifdef __cplusplus
}
#endif
