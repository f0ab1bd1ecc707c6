/* Names for the numbers that libc's calls and system calls take: flags, modes, signals and errno
 * values. */
#ifndef LTTCTF_COMMON_CONSTANTS_H
#define LTTCTF_COMMON_CONSTANTS_H

#include "tools/common/buffer.h"

struct constant;
struct lttctf_syscall;

struct constants {
	const struct constant *table; /* NULL if the field has no names */
	unsigned int choice; /* unless 0, the field before it chooses the table */
};

/* The names for this field of this event, which is given without _begin or _end. `call` is NULL
 * unless it is a system call. */
struct constants constants_for(const char *event, size_t length, const struct lttctf_syscall *call,
			       const char *field);

/* For those with a choice. May return NULL. */
const struct constant *constants_choose(struct constants constants, int64_t before);

/* The number that has this name, such as ENOENT or O_CREAT. Returns false if none has. */
bool constants_find(const char *name, int64_t *value);

/* Writes A|B|0x40. Returns false, having written nothing, if no name applies. */
bool constants_add(struct buffer *out, const struct constant *table, uint64_t value);

/* Whether it is the error with which a call seems to end that the kernel may then restart. */
bool constants_is_restart(int64_t error);

/* Writes ENOENT (No such file or directory). */
void constants_add_errno(struct buffer *out, int64_t error);

#endif
