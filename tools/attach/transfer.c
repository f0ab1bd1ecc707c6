#include "tools/attach/transfer.h"

#include <fcntl.h>
#include <linux/major.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "tools/attach/place.h"
#include "tools/common/alloc.h"
#include "tools/remote/memory.h"

/* The rest of a list of buffers goes on the thread's stack, which may be small. */
#define MAX_BUFFERS 64
/* The kernel transfers no more than this at once anyway. */
#define MAX_COUNT (INT32_MAX & ~4095)
#define PLAIN_SEND_FLAGS ((uint64_t)(MSG_NOSIGNAL | MSG_MORE))
#define ZERO_MINOR 5
#define URANDOM_MINOR 9

/* What stub_transfer finds on the stack. */
struct rest {
	uint64_t count;
	uint64_t rsi, rdx, rip, rsp;
	struct msghdr message;
	struct iovec buffers[MAX_BUFFERS];
};

static struct statx status_of(int32_t tid, const struct system_call *call)
{
	char *path = xformat("/proc/%d/fd/%d", tid, (int)call->arguments[0]);
	struct statx status = { 0 };

	/* The server of a network or FUSE file system may never answer. */
	statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status);
	free(path);
	return status;
}

unsigned int transfer_file_type(int32_t tid, const struct system_call *call)
{
	return status_of(tid, call).stx_mode & S_IFMT;
}

static bool is_blocking(int32_t tid, const struct system_call *call)
{
	char *name = xformat("fdinfo/%d", (int)call->arguments[0]);
	char text[TASK_TEXT_SIZE];
	int size = task_read_file(tid, name, text);

	free(name);
	return size > 0 && !(task_field(text, "\nflags:", 8) & O_NONBLOCK);
}

static bool is_stream_socket(int32_t tid, const struct system_call *call)
{
	char *path = xformat("/proc/%d/fd/%d", tid, (int)call->arguments[0]);
	char name[32] = "";

	if (transfer_file_type(tid, call) == S_IFSOCK)
		getxattr(path, "system.sockprotoname", name, sizeof(name) - 1);
	free(path);
	return strstr(name, "TCP") || strcmp(name, "UNIX-STREAM") == 0;
}

static bool is_stream(struct statx status)
{
	unsigned int major = status.stx_rdev_major;

	return S_ISFIFO(status.stx_mode) || S_ISSOCK(status.stx_mode) ||
	       (S_ISCHR(status.stx_mode) &&
		(major == TTY_MAJOR || major == TTYAUX_MAJOR || major == UNIX98_PTY_SLAVE_MAJOR));
}

static bool is_endless(struct statx status)
{
	return S_ISCHR(status.stx_mode) && status.stx_rdev_major == MEM_MAJOR &&
	       (status.stx_rdev_minor == ZERO_MINOR || status.stx_rdev_minor == URANDOM_MINOR);
}

bool transfer_is_whole(int32_t tid, const struct system_call *call)
{
	const uint64_t *arguments = call->arguments;
	struct msghdr message;

	switch (call->number) {
	case SYS_read:
		return is_endless(status_of(tid, call));
	case SYS_write:
	case SYS_writev:
		return (call->number == SYS_write || arguments[2] <= MAX_BUFFERS) &&
		       is_stream(status_of(tid, call)) && is_blocking(tid, call);
	case SYS_sendto:
		return !(arguments[3] & ~PLAIN_SEND_FLAGS) && is_blocking(tid, call);
	case SYS_sendmsg:
		return !(arguments[2] & ~PLAIN_SEND_FLAGS) && is_blocking(tid, call) &&
		       remote_read(tid, arguments[1], &message, sizeof(message)) ==
			       sizeof(message) &&
		       message.msg_iovlen <= MAX_BUFFERS;
	case SYS_recvfrom:
		return arguments[3] == MSG_WAITALL && is_stream_socket(tid, call) &&
		       is_blocking(tid, call);
	default:
		return false;
	}
}

/* Leaves in `rest` the buffers that are not done. Returns their number. */
static size_t read_buffers_left(const struct tracee *tracee, uint64_t address, size_t count,
				struct rest *rest)
{
	struct iovec *buffers = rest->buffers;
	uint64_t done = rest->count;
	size_t first = 0;

	if (count > MAX_BUFFERS || !tracee_read(tracee, address, buffers, count * sizeof(*buffers)))
		return 0;
	for (; first < count && done >= buffers[first].iov_len; first++)
		done -= buffers[first].iov_len;
	if (first < count) {
		buffers[first].iov_base = (void *)((uintptr_t)buffers[first].iov_base + done);
		buffers[first].iov_len -= done;
		memmove(buffers, buffers + first, (count - first) * sizeof(*buffers));
	}
	return count - first;
}

void transfer_rest(const struct tracee *tracee, struct range place, int32_t tid,
		   const struct system_call *call, struct user_regs_struct *resume)
{
	struct rest rest = { resume->rax, resume->rsi, resume->rdx, resume->rip,
			     .rsp = resume->rsp };
	bool has_list = call->number == SYS_writev || call->number == SYS_sendmsg;
	size_t count = 0, size;
	uint64_t sp;

	if (!rest.count || rest.count >= MAX_COUNT || !transfer_is_whole(tid, call))
		return;
	if (call->number == SYS_writev)
		count = read_buffers_left(tracee, rest.rsi, rest.rdx, &rest);
	else if (has_list && tracee_read(tracee, rest.rsi, &rest.message, sizeof(rest.message)))
		count = read_buffers_left(tracee, (uintptr_t)rest.message.msg_iov,
					  rest.message.msg_iovlen, &rest);
	if (has_list ? !count : rest.count >= rest.rdx)
		return;
	size = offsetof(struct rest, buffers) + count * sizeof(struct iovec);
	sp = (resume->rsp - RED_ZONE - size) & -UINT64_C(16);
	/* Any control data went with the first part. */
	rest.message = (struct msghdr){ .msg_iov = (void *)(sp + offsetof(struct rest, buffers)),
					.msg_iovlen = count };
	if (!place_write_stub(tracee, place, tid) || !tracee_write(tracee, sp, &rest, size))
		return;
	if (call->number == SYS_sendmsg) {
		resume->rsi = sp + offsetof(struct rest, message);
	} else if (has_list) {
		resume->rsi = (uintptr_t)rest.message.msg_iov;
		resume->rdx = count;
	} else {
		resume->rsi += rest.count;
		resume->rdx -= rest.count;
	}
	/* If a handler runs first, the sum is the short count that it would have caused anyway. */
	resume->rax = -ERESTARTNOHAND;
	resume->rsp = sp;
	resume->rip = resume->rcx = place_of(place, stub_transfer);
}
