/* Learns of a call from /proc and the process's memory, while the thread stays in it. */
#include "tools/probe/syscalls/witness.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "tools/probe/state-sockets.h"
#include "tools/remote/memory.h"

/* Most strings are short, and a read costs by its size. */
#define SHORT_STRING 256

static struct {
	void **items;
	size_t count;
	size_t capacity;
} rooms;

static const struct remote_registers *known_registers;

void *witness_room(size_t size)
{
	rooms.items = xgrow(rooms.items, &rooms.capacity, rooms.count + 1, sizeof(void *));
	return rooms.items[rooms.count++] = must_have(malloc(size + 1));
}

void witness_free_room(void)
{
	while (rooms.count)
		free(rooms.items[--rooms.count]);
}

static const void *view(struct lttctf_syscall_memory *memory, uint64_t address, size_t *size,
			enum lttctf_view how)
{
	struct thread *thread = ((struct witness *)memory)->thread;
	int32_t tid = thread->tid;
	size_t first = how == LTTCTF_VIEW_STRING && *size > SHORT_STRING ? SHORT_STRING : *size;
	char *bytes = witness_room(*size);
	size_t got = remote_read(tid, address, bytes, first);

	if (got == first && got < *size && !memchr(bytes, 0, got))
		got += remote_read(tid, address + got, bytes + got, *size - got);
	thread->syscalls->has_unread_argument |= *size && !got;
	*size = got;
	return got ? bytes : NULL;
}

char *witness_path_of(int32_t tid, int dirfd, const char *path)
{
	static const char self[] = "/proc/self/", descriptors[] = "/dev/fd/";

	/* These would lead to our own. */
	if (strncmp(path, self, strlen(self)) == 0)
		return xformat("/proc/%d/%s", tid, path + strlen(self));
	if (strncmp(path, descriptors, strlen(descriptors)) == 0)
		return xformat("/proc/%d/fd/%s", tid, path + strlen(descriptors));
	if (*path == '/')
		return xformat("/proc/%d/root%s", tid, path);
	if (dirfd == AT_FDCWD)
		return xformat("/proc/%d/cwd/%s", tid, path);
	return xformat("/proc/%d/fd/%d%s%s", tid, dirfd, *path ? "/" : "", path);
}

static uint32_t identify(struct witness *witness, enum descriptor_place place, int fd)
{
	char *link = witness_path_of(witness->thread->tid, fd, "");
	struct statx status;
	/* A file system that hangs must not hold the probe up. */
	bool exists = statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_INO, &status) == 0;

	(void)place;
	free(link);
	if (!exists)
		return 0;
	return (status.stx_ino + ((uint64_t)status.stx_dev_major << 52) +
		((uint64_t)status.stx_dev_minor << 32)) *
			       UINT64_C(0x9e3779b97f4a7c15) >>
		       32 |
	       1;
}

static int option_of(int socket, int name)
{
	int value = 0;

	getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/* Returns false if it has no such address, as against one with no name. */
static bool get_address(long call, int socket, char *text)
{
	struct sockaddr_un address;
	socklen_t size = sizeof(address);
	bool exists = syscall(call, socket, &address, &size) == 0;

	if (!exists || !lttctf_address_format(text, &address, size))
		*text = '\0';
	return exists;
}

static bool is_accepted(struct thread *thread, int fd, const char *link)
{
	static struct wait wait = { .is_thorough = true };
	const struct socket_facts *facts;

	wait.thread = thread;
	facts = socket_find(&wait, fd, link);
	return facts && facts->role == SOCKET_ACCEPTED;
}

/* The copy is closed before the thread goes on, so it does not keep the socket open. */
static void describe_socket(struct descriptor *to, struct thread *thread, int fd, bool is_new)
{
	int process = (int)syscall(SYS_pidfd_open, thread->process->pid, 0);
	int socket = (int)syscall(SYS_pidfd_getfd, process, fd, 0);

	to->is_server =
		option_of(socket, SO_ACCEPTCONN) || (!is_new && is_accepted(thread, fd, to->text));
	to->domain = option_of(socket, SO_DOMAIN);
	to->type = option_of(socket, SO_TYPE);
	to->protocol = option_of(socket, SO_PROTOCOL);
	get_address(SYS_getsockname, socket, to->local);
	if (get_address(SYS_getpeername, socket, to->text) && !*to->text)
		snprintf(to->text, PATH_MAX, "(unnamed)");
	close(socket);
	close(process);
}

static const struct descriptor *describe(struct witness *witness, int fd, uint32_t identity)
{
	struct descriptor *found = witness_room(sizeof(*found) + PATH_MAX);

	*found = (struct descriptor){ .identity = identity };
	task_read_path(witness->thread->tid, fd, found->text, PATH_MAX);
	found->is_socket = strncmp(found->text, "socket:[", strlen("socket:[")) == 0;
	if (found->is_socket)
		describe_socket(found, witness->thread, fd,
				traced_thread_of(witness->thread)->is_in_call);
	return found;
}

static bool get_registers(struct witness *witness, struct remote_registers *registers,
			  const void **stack, size_t *size)
{
	struct user_regs_struct values;
	struct iovec room = { &values, sizeof(values) };

	(void)stack, (void)size;
	if (known_registers)
		*registers = *known_registers;
	else if (ptrace(PTRACE_GETREGSET, witness->thread->tid, NT_PRSTATUS, &room) == 0 &&
		 room.iov_len == sizeof(values))
		*registers = remote_registers_from_ptrace(&values);
	else
		return false;
	return true;
}

struct witness *witness_of_thread(struct thread *thread, const struct remote_registers *registers)
{
	static struct witness witness = {
		{ .view = view }, NULL, identify, describe, get_registers
	};

	witness.thread = thread;
	known_registers = registers;
	return &witness;
}
