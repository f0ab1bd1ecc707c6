#include "tools/attach/waits.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tools/attach/transfer.h"
#include "tools/common/alloc.h"

#define TIMED(index, is_in_ms) \
	((struct wait){ .kind = WAIT_TIMED, .timeout = (index), .is_timeout_in_ms = (is_in_ms) })

bool wait_is_for_lock(const struct system_call *call)
{
	return call->number == SYS_futex && (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT;
}

static enum wait_kind kind_of_transfer(int32_t tid, const struct system_call *call)
{
	if (call->number == SYS_write && call->arguments[2] <= PIPE_BUF &&
	    transfer_file_type(tid, call) == S_IFIFO)
		return WAIT_EXACT;
	return transfer_is_whole(tid, call) ? WAIT_TRANSFER : WAIT_OTHER;
}

struct wait wait_of(int32_t tid, const struct system_call *call)
{
	struct wait wait = { .kind = WAIT_EXACT, .timeout = -1 };

	switch (call->number) {
	case SYS_poll:
	case SYS_ppoll:
	case SYS_select:
	case SYS_pselect6:
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_restart_syscall:
	case SYS_pause:
	case SYS_rt_sigsuspend:
	case SYS_wait4:
	case SYS_waitid:
	case SYS_flock:
	case SYS_msgrcv:
	case SYS_mq_timedreceive:
		break;
	case SYS_fcntl:
		if (call->arguments[1] != F_SETLKW && call->arguments[1] != F_OFD_SETLKW)
			wait.kind = WAIT_OTHER;
		break;
	case SYS_futex:
		if (!wait_is_for_lock(call) &&
		    (call->arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
			wait.kind = WAIT_OTHER;
		wait.may_be_allocators = true;
		break;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return TIMED(3, true);
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return TIMED(3, false);
	case SYS_rt_sigtimedwait:
		return TIMED(2, false);
	case SYS_semop:
		return TIMED(-1, false);
	case SYS_read:
	case SYS_readv:
		if (transfer_file_type(tid, call) == S_IFSOCK)
			wait.kind = WAIT_SOCKET;
		wait.may_be_allocators = true;
		break;
	case SYS_accept:
	case SYS_accept4:
		wait.kind = WAIT_SOCKET;
		break;
	case SYS_recvfrom:
		wait.kind = call->arguments[3] & MSG_WAITALL ? kind_of_transfer(tid, call) :
							       WAIT_SOCKET;
		break;
	case SYS_recvmsg:
		wait.kind = call->arguments[2] & MSG_WAITALL ? WAIT_OTHER : WAIT_SOCKET;
		break;
	case SYS_write:
	case SYS_writev:
	case SYS_sendto:
	case SYS_sendmsg:
		wait.kind = kind_of_transfer(tid, call);
		wait.may_be_allocators = true;
		break;
	default:
		wait.kind = WAIT_OTHER;
	}
	return wait;
}

bool wait_can_be_repeated(int64_t number)
{
	static const int64_t numbers[] = {
		SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_rt_sigtimedwait,
		SYS_semop,	SYS_semtimedop,	 SYS_io_getevents, SYS_io_uring_enter,
		SYS_read,	SYS_readv,	 SYS_recvfrom,	   SYS_recvmsg,
		SYS_recvmmsg,	SYS_accept,	 SYS_accept4,	   SYS_connect,
		SYS_write,	SYS_writev,	 SYS_sendto,	   SYS_sendmsg,
		SYS_sendmmsg,	SYS_sendfile,	 SYS_splice,
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (number == numbers[i])
			return true;
	}
	return false;
}
