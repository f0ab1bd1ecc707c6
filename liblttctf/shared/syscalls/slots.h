/*
 * Turns a system call's registers into the slots of the events that describe.h describes. It trusts
 * nothing that it reads from the caller's memory, takes no lock, and needs little stack.
 */
#ifndef LTTCTF_SHARED_SYSCALLS_SLOTS_H
#define LTTCTF_SHARED_SYSCALLS_SLOTS_H

#include <stdbool.h>

#include "liblttctf/shared/socket-address.h"
#include "liblttctf/shared/syscalls/table.h"

#define LTTCTF_SYSCALL_MAX_SLOTS 12
#define LTTCTF_SYSCALL_MAX_TEXT 4096 /* of one string */
#define LTTCTF_SYSCALL_MAX_ARGV 2048 /* of all the arguments of execve that are kept */

enum lttctf_view {
	LTTCTF_VIEW_BYTES,
	LTTCTF_VIEW_STRING, /* nothing is needed beyond a zero byte */
	LTTCTF_VIEW_USED, /* bytes that the kernel has just read or written */
};

/* The calling process's memory. What these return must last until the event has been emitted. */
struct lttctf_syscall_memory {
	/* Returns the bytes, and lowers `*size` if it has fewer; or NULL. `address` is not 0. */
	const void *(*view)(struct lttctf_syscall_memory *memory, uint64_t address, size_t *size,
			    enum lttctf_view how);
	/* Room for the text of argv. It may return NULL. */
	void *(*room)(struct lttctf_syscall_memory *memory, size_t size);
	/* May be NULL. Names the peer of a socket whose acceptor did not ask for the address. */
	const char *(*peer)(struct lttctf_syscall_memory *memory, char *text, int fd);
};

struct lttctf_syscall_call {
	uint64_t number;
	uint64_t arguments[LTTCTF_SYSCALL_ARGUMENTS];
	uint32_t address_capacity; /* lttctf_syscall_begin_slots() sets it, for the end */
};

struct lttctf_syscall_slots {
	uint64_t words[LTTCTF_SYSCALL_MAX_SLOTS];
	char address[LTTCTF_ADDRESS_TEXT_SIZE];
};

void lttctf_syscall_begin_slots(struct lttctf_syscall_slots *slots,
				struct lttctf_syscall_call *call,
				struct lttctf_syscall_memory *memory);

/* `result` is as the kernel gives it, with an error as a negative number. */
void lttctf_syscall_end_slots(struct lttctf_syscall_slots *slots,
			      const struct lttctf_syscall_call *call, int64_t result,
			      struct lttctf_syscall_memory *memory);

static inline bool lttctf_syscall_failed(int64_t result)
{
	return result < 0 && result > -4096;
}

#endif
