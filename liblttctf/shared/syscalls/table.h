/*
 * The system calls of x86-64, for the shim, the probe and the readers of traces alike. The table
 * holds no pointers, so it costs a process nothing until it is read.
 */
#ifndef LTTCTF_SHARED_SYSCALLS_TABLE_H
#define LTTCTF_SHARED_SYSCALLS_TABLE_H

#include <stddef.h>
#include <stdint.h>

#define LTTCTF_SYSCALL_PROVIDER "syscall:"
#define LTTCTF_SYSCALL_ARGUMENTS 6

/* A row's index is the call's number. The last row stands for each number that has none. */
#define LTTCTF_SYSCALL_UNKNOWN 470
#define LTTCTF_SYSCALL_ROWS (LTTCTF_SYSCALL_UNKNOWN + 1)

/*
 * What an argument is. The comments give the fields that it yields, where that is not just its own
 * value under its own name, as "in the beginning; in the end".
 */
enum lttctf_argument_kind {
	LTTCTF_ARG_NONE, /* ends the list */
	LTTCTF_ARG_SKIP, /* no field */
	LTTCTF_ARG_INT,
	LTTCTF_ARG_UINT,
	LTTCTF_ARG_LONG,
	LTTCTF_ARG_SIZE,
	LTTCTF_ARG_FLAGS, /* 32 bits, in hexadecimal */
	LTTCTF_ARG_LONG_FLAGS,
	LTTCTF_ARG_MODE,
	LTTCTF_ARG_OPEN_MODE, /* 0 unless the flags before it ask for one */
	LTTCTF_ARG_POINTER,
	LTTCTF_ARG_FD,
	LTTCTF_ARG_BYTES_IN, /* a buffer that the kernel reads. The next argument is its size. */
	LTTCTF_ARG_BYTES_OUT,
	LTTCTF_ARG_VECTOR_IN, /* the same for iovecs, which the next argument counts */
	LTTCTF_ARG_VECTOR_OUT,

	/* The rest read memory. */
	LTTCTF_ARG_PATH,
	LTTCTF_ARG_TEXT,
	LTTCTF_ARG_TEXT_OUT, /* ; NAME, of as many bytes as the result says */
	LTTCTF_ARG_ARGV, /* argc, argv */
	LTTCTF_ARG_MESSAGE_IN, /* msg_name */
	LTTCTF_ARG_MESSAGE_OUT, /* ; msg_name */
	LTTCTF_ARG_MESSAGES, /* NAME; bytes */
	LTTCTF_ARG_ADDRESS_IN, /* a socket address, as text. The next argument is its size. */
	LTTCTF_ARG_ADDRESS_OUT, /* ; NAME. The next argument points to its size. */
	LTTCTF_ARG_PEER_OUT, /* the same, of the socket that is the result */
	LTTCTF_ARG_OPTION_IN, /* ; timeout_ns */
	LTTCTF_ARG_OPTION_OUT, /* ; so_error */
	LTTCTF_ARG_TIMESPEC, /* NAME_ns */
	LTTCTF_ARG_TIMEVAL, /* NAME_ns */
	LTTCTF_ARG_FUTEX_TIMEOUT, /* NAME_ns, or -1 for an operation that has none */
	LTTCTF_ARG_FD_PAIR, /* ; NAME0, NAME1 */
	LTTCTF_ARG_WAIT_STATUS, /* ; NAME */
	LTTCTF_ARG_CHILD_INFO, /* ; si_pid, si_code, si_status */
	LTTCTF_ARG_STAT, /* ; st_mode, st_size */
	LTTCTF_ARG_STATX, /* ; stx_mode, stx_size */
	LTTCTF_ARG_EPOLL_EVENT, /* events */
	LTTCTF_ARG_OPEN_HOW, /* flags, mode, resolve */
	LTTCTF_ARG_CLONE_ARGS, /* flags */
	LTTCTF_ARG_KINDS
};

/* Which constants name the value of an argument's first field. */
enum lttctf_constants {
	LTTCTF_NAMES_NONE,
	LTTCTF_NAMES_ACCESS, /* R_OK */
	LTTCTF_NAMES_ARCH_PRCTL, /* ARCH_SET_FS */
	LTTCTF_NAMES_AT, /* AT_SYMLINK_NOFOLLOW */
	LTTCTF_NAMES_CLOCK, /* CLOCK_MONOTONIC */
	LTTCTF_NAMES_CLONE, /* CLONE_VM; clone() has a signal in the low byte */
	LTTCTF_NAMES_CLOSE_RANGE, /* CLOSE_RANGE_CLOEXEC */
	LTTCTF_NAMES_DIRFD, /* AT_FDCWD */
	LTTCTF_NAMES_DOMAIN, /* AF_INET */
	LTTCTF_NAMES_EPOLL_EVENTS, /* EPOLLIN */
	LTTCTF_NAMES_EPOLL_OP, /* EPOLL_CTL_ADD */
	LTTCTF_NAMES_FADVISE, /* POSIX_FADV_RANDOM */
	LTTCTF_NAMES_FCNTL, /* F_GETFL */
	LTTCTF_NAMES_FCNTL_ARGUMENT, /* FD_CLOEXEC, by the command before it */
	LTTCTF_NAMES_FD_FLAGS, /* O_CLOEXEC and O_NONBLOCK, with no access mode */
	LTTCTF_NAMES_FLOCK, /* LOCK_EX */
	LTTCTF_NAMES_FUTEX, /* FUTEX_WAIT */
	LTTCTF_NAMES_IOCTL, /* TCGETS */
	LTTCTF_NAMES_IO_URING_ENTER, /* IORING_ENTER_GETEVENTS */
	LTTCTF_NAMES_MADVISE, /* MADV_DONTNEED */
	LTTCTF_NAMES_MAP, /* MAP_PRIVATE */
	LTTCTF_NAMES_MEMFD, /* MFD_CLOEXEC */
	LTTCTF_NAMES_MESSAGE, /* MSG_DONTWAIT */
	LTTCTF_NAMES_MREMAP, /* MREMAP_MAYMOVE */
	LTTCTF_NAMES_MSYNC, /* MS_SYNC */
	LTTCTF_NAMES_OPEN, /* O_RDONLY */
	LTTCTF_NAMES_PRCTL, /* PR_SET_NAME */
	LTTCTF_NAMES_PROT, /* PROT_READ */
	LTTCTF_NAMES_RANDOM, /* GRND_NONBLOCK */
	LTTCTF_NAMES_RENAME, /* RENAME_NOREPLACE */
	LTTCTF_NAMES_RESOURCE, /* RLIMIT_STACK */
	LTTCTF_NAMES_SHUTDOWN, /* SHUT_WR */
	LTTCTF_NAMES_SIGMASK, /* SIG_BLOCK */
	LTTCTF_NAMES_SIGNAL, /* SIGTERM */
	LTTCTF_NAMES_SOCKET_LEVEL, /* SOL_SOCKET */
	LTTCTF_NAMES_SOCKET_OPTION, /* SO_ERROR, by the level before it */
	LTTCTF_NAMES_SOCKET_TYPE, /* SOCK_STREAM and SOCK_CLOEXEC */
	LTTCTF_NAMES_SPLICE, /* SPLICE_F_MOVE */
	LTTCTF_NAMES_TIMER, /* TIMER_ABSTIME */
	LTTCTF_NAMES_UNLINK, /* AT_REMOVEDIR */
	LTTCTF_NAMES_WAIT, /* WNOHANG */
	LTTCTF_NAMES_WAIT_ID, /* P_PID */
	LTTCTF_NAMES_WHENCE, /* SEEK_SET */
	LTTCTF_NAMES_COUNT
};

enum lttctf_result_kind {
	LTTCTF_RESULT_NUMBER,
	LTTCTF_RESULT_FD, /* a new descriptor */
	LTTCTF_RESULT_POINTER,
	LTTCTF_RESULT_NEVER, /* the thread ends, and so the span does not */
};

struct lttctf_syscall_argument {
	char name[18];
	uint8_t kind;
	uint8_t names;
};

struct lttctf_syscall {
	char name[26]; /* empty for a number that is not in use */
	uint8_t family; /* the group that libc's event for such a call has, or LTTCTF_GROUP_NONE */
	uint8_t result;
	struct lttctf_syscall_argument arguments[LTTCTF_SYSCALL_ARGUMENTS];
};

extern const struct lttctf_syscall lttctf_syscalls[LTTCTF_SYSCALL_ROWS];

/* The kernel ignores the high half of the register. */
static inline unsigned int lttctf_syscall_row(uint64_t number)
{
	uint32_t row = (uint32_t)number;

	return row < LTTCTF_SYSCALL_UNKNOWN && lttctf_syscalls[row].name[0] ?
		       row :
		       LTTCTF_SYSCALL_UNKNOWN;
}

/* The argument that leads to the bytes which the call moves, for --data; or -1. */
int lttctf_syscall_data_argument(const struct lttctf_syscall *call);

/* By a name such as "openat", of this length. Returns NULL if there is none. */
const struct lttctf_syscall *lttctf_syscall_find(const char *name, size_t length);

#endif
