/*
 * Which system calls the shim dares to make in order to name a descriptor. A seccomp filter may
 * kill the program for any call, and cannot be asked what it allows.
 */
#ifndef LTTCTF_PRELOAD_BASE_SECCOMP_H
#define LTTCTF_PRELOAD_BASE_SECCOMP_H

#include <stdbool.h>

/* The program is about to make this system call, which may install a filter or prepare for one. */
void seccomp_notice_call(long number, long first_argument);

/* Those that the manual asks of every filter. It makes no system call to find out. */
bool seccomp_allows_basic_calls(void);

/* Any other. It may call prctl(), so ask only while recording. */
bool seccomp_allows_all_calls(void);

/* Runs when the shim is loaded. Call it again when the settings change. */
void seccomp_read_setting(void);

#endif
