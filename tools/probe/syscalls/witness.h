/* How to learn more of a system call than its registers tell: from a record, or from the thread. */
#ifndef LTTCTF_PROBE_SYSCALLS_WITNESS_H
#define LTTCTF_PROBE_SYSCALLS_WITNESS_H

#include "tools/probe/syscalls/traced.h"
#include "tools/remote/registers.h"

/* The fields of lttctf:file, or with `is_socket` of lttctf:socket. */
struct descriptor {
	uint32_t identity;
	bool is_socket;
	bool is_server;
	int domain;
	int type;
	int protocol;
	char local[LTTCTF_ADDRESS_TEXT_SIZE];
	char text[]; /* the path, or the peer's address; may be empty */
};

/* The two that are arguments come first. */
enum descriptor_place { PLACE_OF_DIRECTORY = 2, PLACE_OF_RESULT };

struct witness {
	struct lttctf_syscall_memory memory; /* the witness sets only `view` */
	struct thread *thread;

	/* A number that differs for another file, or 0 if the descriptor is not open. */
	uint32_t (*identify)(struct witness *witness, enum descriptor_place place, int fd);
	/* The result may be NULL, and lasts until the next call. */
	const struct descriptor *(*describe)(struct witness *witness, int fd, uint32_t identity);
	/* Returns false if they are unknown. `*stack` stays NULL if it is to be read in place. */
	bool (*get_registers)(struct witness *witness, struct remote_registers *registers,
			      const void **stack, size_t *size);
};

/* Room that lasts until the event has been written. */
void *witness_room(size_t size);
void witness_free_room(void);

/* For a thread that is stopped or asleep in its call. Without `registers`, ptrace gives them. */
struct witness *witness_of_thread(struct thread *thread, const struct remote_registers *registers);

/* The path by which we can reach the program of an exec. The caller frees it. */
char *witness_path_of(int32_t tid, int dirfd, const char *path);

#endif
