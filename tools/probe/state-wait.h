/* Finds out what a blocked thread waits for. */
#ifndef LTTCTF_PROBE_STATE_WAIT_H
#define LTTCTF_PROBE_STATE_WAIT_H

#include <limits.h>

#include "tools/probe/process.h"
#include "tools/probe/state-proc.h"
#include "tools/protocol/thread-wait.h"

#define ADDRESS_SIZE 128

/* A word of the process's memory. The address is 0 if there is none. */
struct watched_word {
	uint64_t address;
	uint32_t value;
};

/* What the last look at a thread's poll, select or epoll found. */
struct set_memory {
	uint64_t next_ns; /* a large set is not read again before this */
	enum wait_kind kind;
};

struct wait {
	/* The caller sets these, and zeroes the rest. */
	struct thread *thread;
	struct task status;
	struct system_call registers;
	struct set_memory *set_memory;
	bool is_thorough; /* whatever it costs */

	/* The fields of sched:state. */
	enum wait_kind kind;
	char call[32];
	char wchan[64];
	int fd;
	char addr[ADDRESS_SIZE];
	char local_addr[ADDRESS_SIZE];
	bool is_server;
	uint64_t lock;
	int32_t owner;
	bool is_owner_gone;
	bool has_timeout;

	struct watched_word owner_word; /* which can change while the thread sleeps on */
	bool is_incomplete; /* a later look may find more */
	char path[PATH_MAX];
};

/* From state-calls.c. The first does what must follow closely on reading the registers. */
void wait_note_descriptor(struct wait *wait);
void wait_describe_call(struct wait *wait);

/* For a thread whose registers cannot be read, or not understood. */
void wait_describe_by_wchan(struct wait *wait);

/* From state-futex.c. */
void wait_describe_futex(struct wait *wait);

/* From state-descriptors.c. The first goes by `fd` and `path`. */
void wait_describe_descriptor(struct wait *wait);
enum set_form { SET_POLL, SET_SELECT, SET_EPOLL };
void wait_describe_set(struct wait *wait, enum set_form form);

/* From state-owners.c. These return 0 if they find none. */
int32_t pipe_other_end(struct wait *wait, int fd, const char *path, bool *is_child);
int32_t file_lock_holder(struct wait *wait);

/* `inner_pid` is as the thread would give it to wait(), where one below 1 stands for several. */
int32_t awaited_child(const struct wait *wait, int32_t inner_pid);

/* From state-look.c: the thread's id in its own pid namespace. */
int32_t thread_inner_tid(struct thread *thread);

/*
 * From state.c. Searches of the kernel's tables have a budget. The first returns false, and marks
 * the wait as incomplete, if that is spent. Otherwise the second must follow.
 */
bool search_begin(struct wait *wait);
void search_end(void);

#endif
