/*
 * Keeps the list of processes true to /proc, and opens perf events on the threads that lack them.
 * Where those are open, their records do nearly all of the following. Elsewhere it polls.
 */
#ifndef LTTCTF_PROBE_FOLLOW_H
#define LTTCTF_PROBE_FOLLOW_H

#include "tools/probe/process.h"

/* Opens the rings, which it adds to the epoll set, or tells the user why it cannot. */
void follow_init(int epoll);

/*
 * Adds the process, or widens its reach. `program` may be NULL. Returns NULL if it is gone, or is
 * one of lttctf's. The next follow_poll() takes in its threads and children.
 */
struct process *follow_process(int32_t pid, const char *program, struct reach reach);

/* Follows what the process, which is lttctf's, has started and will start. */
void follow_launcher(int32_t pid, struct reach reach);

/* Returns the time until it wants the next call. With `is_flush`, it polls at once. */
uint64_t follow_poll(bool is_flush);

#endif
