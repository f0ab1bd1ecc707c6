/* What a running process calls itself, as ps shows it. The texts are untrusted. */
#ifndef LTTCTF_COMMON_PROCESS_TITLE_H
#define LTTCTF_COMMON_PROCESS_TITLE_H

#include <stdbool.h>
#include <stdint.h>

#define PROCESS_TITLE_SIZE 64

/*
 * Gives what the process has written over its arguments, such as "nginx: worker process", and
 * returns true. Otherwise it gives the name of the program, or "" if the process is gone.
 */
bool process_title(int32_t pid, char title[PROCESS_TITLE_SIZE]);

#endif
