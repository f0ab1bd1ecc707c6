/* Hands a program that cannot be rewritten over to lttctf-probe, or says that it goes unseen. */
#ifndef LTTCTF_PRELOAD_SYSCALLS_EXEC_H
#define LTTCTF_PRELOAD_SYSCALLS_EXEC_H

/* The process is about to execute this. The pointer may be bad. */
void exec_hand_over(int dirfd, const char *path);

#endif
