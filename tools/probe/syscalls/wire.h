/* What the eBPF program and the probe share. It is compiled for both. */
#ifndef LTTCTF_PROBE_SYSCALLS_WIRE_H
#define LTTCTF_PROBE_SYSCALLS_WIRE_H

#include <linux/futex.h>
#include <linux/types.h>

/* A higher number, and each call of a 32-bit program, has the last plan. */
#define WIRE_PLANS 512
#define WIRE_COPIES 4
#define WIRE_PAGE 4096
#define WIRE_MAX_DATA 16384
#define WIRE_MAX_STACK 16384
/* Two descriptors among the arguments, and the working directory. */
#define WIRE_FILES 3
#define WIRE_FILE_SLOTS 128
#define WIRE_OWN_CALL_MARK 0x6c747466

/* How to find memory that an event needs, from the argument that points to it. */
enum wire_copy_kind {
	COPY_NOTHING,
	COPY_STRING,
	COPY_PATH, /* a relative one brings the working directory too */
	COPY_STRINGS, /* an array of pointers, up to a NULL */
	COPY_FIXED, /* `size` bytes */
	COPY_MESSAGE_NAME, /* a struct msghdr, and its address */
	COPY_RESULT, /* `size` bytes for each that the call counted */
	COPY_SIZED, /* as many as the next argument says, up to `size` */
	COPY_DATA,
	COPY_DATA_VECTOR, /* the next argument is the count */
	COPY_DATA_MESSAGE,
	COPY_DATA_MESSAGES,
};

struct wire_copy {
	__u8 kind;
	__u8 argument;
	__u16 size;
};

enum wire_stack { STACK_NEVER, STACK_IF_FUTEX_WAIT, STACK_ALWAYS };

struct wire_plan {
	__u8 is_sent;
	__u8 entry_events; /* what the loss of the record counts for */
	__u8 exit_events;
	__u8 stack;
	__u8 descriptors[WIRE_FILES - 1]; /* 1 more than an argument's index, or 0 */
	__u8 returns_descriptor;
	__u8 unused;
	struct wire_copy at_entry[WIRE_COPIES];
	struct wire_copy at_exit[WIRE_COPIES];
};

/* Both sides map this. */
struct wire_shared {
	__u64 lost; /* events, in all */
	__u32 pid_namespace; /* the inode of the probe's, in which all ids are given */
	__u32 data_limit;
	struct wire_plan plans[WIRE_PLANS];
};

/* Only a process whose first thread has one of these is recorded. */
struct wire_mark {
	__u32 serial; /* what a thread remembers from under another one is stale */
	__u32 follows_children;
};

enum wire_kind {
	WIRE_ENTRY,
	WIRE_EXIT,
	WIRE_RETRY,
	WIRE_FILE,
	WIRE_FORK,
	WIRE_EXEC,
	WIRE_END,
	WIRE_REWRITTEN
};

struct wire_head {
	__u64 time;
	__s32 pid;
	__s32 tid;
	__u32 kind;
	__u32 lost; /* of this thread, since its last record */
};

enum wire_flag {
	WIRE_IS_32_BIT = 1 << 0,
	/* Some memory was not in, so the thread's next record has the entry's copies again. */
	WIRE_HAS_FAULT = 1 << 1,
	WIRE_LACKS_ENTRY = 1 << 2,
	WIRE_HAS_STACK = 1 << 3, /* the registers are in a region at address 0 */
};

/* By the time the probe reads of an exec, /proc may show a later program. */
struct wire_image {
	__u64 argv_start;
	__u64 argv_end;
	__u64 code_start;
	__u64 stack_start;
	char name[16];
};

/* For WIRE_ENTRY, WIRE_EXIT, WIRE_RETRY and WIRE_EXEC. Regions follow. */
struct wire_call {
	struct wire_head head;
	__u32 number;
	__u32 flags;
	union {
		__u64 arguments[6];
		struct wire_image image; /* for WIRE_EXEC */
	};
	__s64 result;
	__u32 files[WIRE_FILES]; /* identities, or 0 */
	__u32 result_file;
};

/* Its bytes follow, and are padded to a multiple of 8. */
struct wire_region {
	__u64 address;
	__u64 size;
};

struct wire_fork {
	struct wire_head head;
	__s32 pid;
	__s32 tid;
};

struct wire_address {
	__u32 size;
	__u16 family;
	__u8 rest[110];
};

/* Comes before a call's record, unless it is the thread's latest for its slot. */
struct wire_file {
	struct wire_head head;
	__s32 fd;
	__u32 identity;
	__u64 inode;
	__u32 magic; /* of its file system */
	__u8 is_whole; /* the names reach the root */
	__u8 is_server;
	__u16 family;
	__u16 type;
	__u16 protocol;
	__u32 names_size;
	struct wire_address local;
	struct wire_address peer;
	char names[]; /* the parts of its path, last first, each with a terminator */
};

/* `code` is what follows the instruction. lttctf_syscall() has a nop with its mark there. */
static inline int wire_is_own_call(__u64 code)
{
	return code << 8 == ((__u64)WIRE_OWN_CALL_MARK << 32 | 0x801f0f00);
}

/*
 * After a signal without a handler, the kernel goes on with a timed wait as restart_syscall, with
 * the same arguments. To the program, and to a rule that names it, that is still the first call.
 */
static inline int wire_resumes_call(__u64 number, __s64 last_result)
{
	const __u64 restart_syscall = 219;
	const __s64 restart_block_error = 516;

	return number == restart_syscall && last_result == -restart_block_error;
}

static inline int wire_is_futex_wait(__u64 operation)
{
	const __u32 waits = 1 << FUTEX_WAIT | 1 << FUTEX_LOCK_PI | 1 << FUTEX_WAIT_BITSET |
			    1 << FUTEX_WAIT_REQUEUE_PI | 1 << FUTEX_LOCK_PI2;

	return waits >> (operation & 31) & 1;
}

static inline __u32 wire_file_slot(__s32 fd)
{
	return fd < 0 ? WIRE_FILE_SLOTS - 1 : (__u32)fd % (WIRE_FILE_SLOTS - 1);
}

#endif
