/* The system calls in which a thread can block, and what each waits for. */
#include "tools/probe/state-wait.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tools/probe/state-sockets.h"
#include "tools/remote/memory.h"

/* What its arguments hold. */
enum form {
	PLAIN,
	FD, /* the first is a descriptor */
	SOCKET_ADDRESS, /* and the next two are an address */
	SPLICE, /* the first and the third are descriptors */
	SENDFILE,
	PATH,
	PATH_AT,
	FUTEX,
	POLL,
	SELECT,
	EPOLL,
	WAIT4,
	WAITID,
	FCNTL,
	SUSPEND,
};

struct call {
	const char *name;
	enum form form;
	enum wait_kind kind;
};

#define CALL(name, form, kind) [SYS_##name] = { #name, form, WAIT_##kind },

/* clang-format off */
static const struct call calls[] = {
	CALL(read, FD, FILE) CALL(readv, FD, FILE) CALL(pread64, FD, FILE)
	CALL(preadv, FD, FILE) CALL(preadv2, FD, FILE) CALL(readahead, FD, FILE)
	CALL(write, FD, FILE) CALL(writev, FD, FILE) CALL(pwrite64, FD, FILE)
	CALL(pwritev, FD, FILE) CALL(pwritev2, FD, FILE) CALL(vmsplice, FD, FILE)
	CALL(fsync, FD, FILE) CALL(fdatasync, FD, FILE) CALL(sync_file_range, FD, FILE)
	CALL(syncfs, FD, FILE) CALL(sync, PLAIN, FILE) CALL(msync, PLAIN, FILE)
	CALL(ftruncate, FD, FILE) CALL(fallocate, FD, FILE) CALL(fadvise64, FD, FILE)
	CALL(lseek, FD, FILE) CALL(getdents64, FD, FILE) CALL(ioctl, FD, FILE)
	CALL(fstat, FD, FILE) CALL(fstatfs, FD, FILE) CALL(fchmod, FD, FILE) CALL(fchown, FD, FILE)
	CALL(close, PLAIN, FILE) CALL(io_getevents, PLAIN, FILE) CALL(io_submit, PLAIN, FILE)
	CALL(splice, SPLICE, FILE) CALL(copy_file_range, SPLICE, FILE) CALL(tee, FD, FILE)
	CALL(sendfile, SENDFILE, FILE) CALL(flock, FD, FILE_LOCK) CALL(fcntl, FCNTL, FILE)

	CALL(openat, PATH_AT, FILE) CALL(newfstatat, PATH_AT, FILE) CALL(statx, PATH_AT, FILE)
	CALL(faccessat, PATH_AT, FILE) CALL(readlinkat, PATH_AT, FILE) CALL(unlinkat, PATH_AT, FILE)
	CALL(renameat, PATH_AT, FILE) CALL(renameat2, PATH_AT, FILE) CALL(linkat, PATH_AT, FILE)
	CALL(mkdirat, PATH_AT, FILE) CALL(fchmodat, PATH_AT, FILE) CALL(fchownat, PATH_AT, FILE)
	CALL(utimensat, PATH_AT, FILE) CALL(execveat, PATH_AT, FILE) CALL(execve, PATH, FILE)
	CALL(truncate, PATH, FILE) CALL(statfs, PATH, FILE) CALL(chdir, PATH, FILE)
	CALL(getxattr, PATH, FILE) CALL(lgetxattr, PATH, FILE) CALL(umount2, PATH, FILE)

	CALL(accept, FD, ACCEPT) CALL(accept4, FD, ACCEPT) CALL(connect, SOCKET_ADDRESS, NET)
	CALL(recvfrom, FD, NET) CALL(recvmsg, FD, NET) CALL(recvmmsg, FD, NET)
	CALL(sendto, FD, NET) CALL(sendmsg, FD, NET) CALL(sendmmsg, FD, NET)

	CALL(ppoll, POLL, EVENTS) CALL(pselect6, SELECT, EVENTS) CALL(epoll_pwait, EPOLL, EVENTS)
	CALL(mq_timedreceive, FD, EVENTS) CALL(mq_timedsend, FD, OTHER)
	CALL(msgrcv, PLAIN, EVENTS) CALL(msgsnd, PLAIN, OTHER)
	CALL(semop, PLAIN, SEMAPHORE) CALL(semtimedop, PLAIN, SEMAPHORE) CALL(futex, FUTEX, FUTEX)
	CALL(nanosleep, PLAIN, SLEEP) CALL(clock_nanosleep, PLAIN, SLEEP)
	CALL(rt_sigsuspend, SUSPEND, SIGNAL) CALL(rt_sigtimedwait, PLAIN, SIGNAL)
	CALL(wait4, WAIT4, CHILD) CALL(waitid, WAITID, CHILD) CALL(clone, PLAIN, OTHER)

	CALL(mmap, PLAIN, OTHER) CALL(munmap, PLAIN, OTHER) CALL(mremap, PLAIN, OTHER)
	CALL(mprotect, PLAIN, OTHER) CALL(madvise, PLAIN, OTHER) CALL(brk, PLAIN, OTHER)
	CALL(mlock, PLAIN, OTHER) CALL(mlockall, PLAIN, OTHER) CALL(membarrier, PLAIN, OTHER)
	CALL(getrandom, PLAIN, OTHER) CALL(mount, PLAIN, OTHER) CALL(unshare, PLAIN, OTHER)
	CALL(kill, PLAIN, OTHER) CALL(tgkill, PLAIN, OTHER) CALL(sched_setaffinity, PLAIN, OTHER)
	CALL(exit, PLAIN, OTHER) CALL(exit_group, PLAIN, OTHER) CALL(restart_syscall, PLAIN, OTHER)
#ifdef __x86_64__
	CALL(open, PATH, FILE) CALL(creat, PATH, FILE) CALL(stat, PATH, FILE)
	CALL(lstat, PATH, FILE) CALL(access, PATH, FILE) CALL(readlink, PATH, FILE)
	CALL(unlink, PATH, FILE) CALL(rename, PATH, FILE) CALL(link, PATH, FILE)
	CALL(mkdir, PATH, FILE) CALL(rmdir, PATH, FILE) CALL(chmod, PATH, FILE)
	CALL(poll, POLL, EVENTS) CALL(select, SELECT, EVENTS) CALL(epoll_wait, EPOLL, EVENTS)
	CALL(pause, PLAIN, SIGNAL) CALL(fork, PLAIN, OTHER) CALL(vfork, PLAIN, OTHER)
#endif
	/* These have the same number on all architectures, and older headers lack them. */
	[426] = { "io_uring_enter", PLAIN, WAIT_EVENTS },
	[435] = { "clone3", PLAIN, WAIT_OTHER },
	[437] = { "openat2", PATH_AT, WAIT_FILE },
	[439] = { "faccessat2", PATH_AT, WAIT_FILE },
	[441] = { "epoll_pwait2", EPOLL, WAIT_EVENTS },
	[449] = { "futex_waitv", PLAIN, WAIT_FUTEX },
};
/* clang-format on */

/* The kernel's functions change their names, so these are parts of names. The first match counts.
 */
static const struct {
	const char *part;
	enum wait_kind kind;
} kernel_functions[] = {
	{ "futex", WAIT_FUTEX },       { "nanosleep", WAIT_SLEEP },
	{ "poll", WAIT_EVENTS },       { "select", WAIT_EVENTS },
	{ "pipe_", WAIT_PIPE },	       { "accept", WAIT_ACCEPT },
	{ "do_wait", WAIT_CHILD },     { "kernel_clone", WAIT_CHILD },
	{ "sigsuspend", WAIT_SIGNAL }, { "sigtimedwait", WAIT_SIGNAL },
	{ "pause", WAIT_SIGNAL },      { "sk_wait", WAIT_NET },
	{ "sk_stream", WAIT_NET },     { "unix_stream", WAIT_NET },
	{ "locks_", WAIT_FILE_LOCK },  { "folio_wait", WAIT_FILE },
	{ "jbd2", WAIT_FILE },	       { "submit_bio", WAIT_FILE },
};

static enum wait_kind kind_by_wchan(const struct wait *wait)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernel_functions); i++) {
		if (strstr(wait->wchan, kernel_functions[i].part))
			return kernel_functions[i].kind;
	}
	return WAIT_OTHER;
}

void wait_describe_by_wchan(struct wait *wait)
{
	wait->kind = kind_by_wchan(wait);
}

static const struct call *call_of(long number)
{
	return (size_t)number < ARRAY_SIZE(calls) && calls[number].name ? &calls[number] : NULL;
}

static void take_descriptor(struct wait *wait, int argument)
{
	wait->fd = (int)wait->registers.arguments[argument];
	if (wait->fd >= 0)
		task_read_path(wait->thread->tid, wait->fd, wait->path, sizeof(wait->path));
}

/* It is made absolute, as the shim's reports do. */
static void take_path(struct wait *wait, int directory, uint64_t address)
{
	char name[PATH_MAX];
	size_t length = remote_read(wait->thread->tid, address, name, sizeof(name) - 1);

	name[length] = '\0';
	if (*name != '/')
		task_read_path(wait->thread->tid, directory, wait->path, sizeof(wait->path));
	length = strlen(wait->path);
	if (length && *name && wait->path[length - 1] != '/' && length < sizeof(wait->path) - 1)
		wait->path[length++] = '/';
	*(char *)mempcpy(wait->path + length, name,
			 strnlen(name, sizeof(wait->path) - 1 - length)) = '\0';
}

void wait_note_descriptor(struct wait *wait)
{
	const struct call *call = call_of(wait->registers.number);
	const uint64_t *arguments = wait->registers.arguments;

	switch (call ? call->form : PLAIN) {
	case FD:
	case SOCKET_ADDRESS:
	case SPLICE:
	case SENDFILE:
	case FCNTL:
		return take_descriptor(wait, 0);
	case PATH:
		return take_path(wait, AT_FDCWD, arguments[0]);
	case PATH_AT:
		return take_path(wait, (int)arguments[0], arguments[1]);
	default:
		return;
	}
}

/* A call with two descriptors is more likely to wait for a socket than for a file. */
static void choose_end(struct wait *wait, int other)
{
	bool is_in_pipe = strstr(wait->wchan, "pipe");

	if (strncmp(wait->path, is_in_pipe ? "pipe:" : "socket:", 5) != 0)
		take_descriptor(wait, other);
}

/* A stop, as by a debugger, makes a timed call go on under another name, with the same arguments.
 */
static const struct call *restarted_call(const struct wait *wait)
{
	static const struct call poll = { "poll", POLL, WAIT_EVENTS };

	switch (kind_by_wchan(wait)) {
	case WAIT_FUTEX:
		return &calls[SYS_futex];
	case WAIT_EVENTS:
		return &poll;
	case WAIT_SLEEP:
		return &calls[SYS_clock_nanosleep];
	default:
		return &calls[SYS_restart_syscall];
	}
}

static void describe_arguments(struct wait *wait, enum form form)
{
	const uint64_t *arguments = wait->registers.arguments;
	int32_t children[MAX_CHILDREN];

	switch (form) {
	case PLAIN:
	case PATH:
	case PATH_AT:
		/* This is how the parent of a vfork() waits. */
		if (kind_by_wchan(wait) == WAIT_CHILD) {
			wait->kind = WAIT_CHILD;
			wait->owner = awaited_child(wait, -1);
		}
		return;
	case FCNTL:
		if ((int)arguments[1] == F_SETLKW || (int)arguments[1] == F_OFD_SETLKW)
			wait->kind = WAIT_FILE_LOCK;
		return wait_describe_descriptor(wait);
	case SPLICE:
	case SENDFILE:
		choose_end(wait, form == SPLICE ? 2 : 1);
		return wait_describe_descriptor(wait);
	case FD:
		return wait_describe_descriptor(wait);
	case SOCKET_ADDRESS:
		*wait->path = '\0';
		return socket_read_address(wait->addr, wait->thread->tid, arguments[1],
					   (uint32_t)arguments[2]);
	case FUTEX:
		return wait_describe_futex(wait);
	case POLL:
		return wait_describe_set(wait, SET_POLL);
	case SELECT:
		return wait_describe_set(wait, SET_SELECT);
	case EPOLL:
		return wait_describe_set(wait, SET_EPOLL);
	case WAIT4:
		wait->owner = awaited_child(wait, (int32_t)arguments[0]);
		return;
	case WAITID:
		wait->owner = awaited_child(
			wait, (int)arguments[0] == P_PID ? (int32_t)arguments[1] : -1);
		return;
	/* Shells and timeout wait for their children like this. */
	case SUSPEND:
		if (task_read_children(wait->thread->tid, children)) {
			wait->kind = WAIT_CHILD;
			wait->owner = awaited_child(wait, -1);
		}
		return;
	}
}

void wait_describe_call(struct wait *wait)
{
	long number = wait->registers.number;
	const struct call *call =
		number == SYS_restart_syscall ? restarted_call(wait) : call_of(number);

	if (number < 0) {
		wait->kind = WAIT_PAGE;
	} else if (!call) {
		snprintf(wait->call, sizeof(wait->call), "syscall_%ld", number);
		wait_describe_by_wchan(wait);
	} else {
		snprintf(wait->call, sizeof(wait->call), "%s", call->name);
		wait->kind = call->kind;
		describe_arguments(wait, call->form);
	}
}
