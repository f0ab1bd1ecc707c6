/*
 * Gives a descriptor's path or peer to a trace that may lack the call which opened it. Before a
 * recorded call first uses such a descriptor, lttctf:file or lttctf:socket says what the kernel
 * knows of it. That is done again for each chunk, and as a flight recorder's buffer turns over.
 *
 * The functions that return an int return their descriptor, which may be negative.
 */
#ifndef LTTCTF_PRELOAD_EVENT_DESCRIBE_FD_H
#define LTTCTF_PRELOAD_EVENT_DESCRIBE_FD_H

#include <stdbool.h>
#include <stdint.h>

/* A call on it is about to be recorded. */
int fd_used(int fd);

/* The same for a path, which may be NULL. A relative one uses the working directory. */
const char *fd_path_used(const char *path);

/* The call that opened it is about to be recorded. */
int fd_opened(int fd);

/* The same for a call that may have begun long ago, when fd_stamp() gave this. */
int fd_opened_since(int fd, uint64_t stamp);
uint64_t fd_stamp(void);

/* For system calls. Only these sessions see the call that opened it. */
void fd_opened_in(int fd, uint32_t sessions);
void fd_closing(int fd);

/* These numbers are closed, and may next be opened unseen. */
int fd_forget(int fd);
void fd_forget_range(unsigned int first, unsigned int last);

/* For an attach: nothing that is known of descriptors holds any longer. */
void fd_forget_all(void);

/* The program has called listen(). This makes no system call unless sockets are recorded. */
void fd_listens(int fd);

/* False also if a seccomp filter may forbid asking. */
bool fd_is_read_only(int fd);

#endif
