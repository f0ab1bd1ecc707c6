#include "preload/image/exit-scan.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/time.h>

#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/exit-scan.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/seccomp.h"

/* With the return address. */
#ifdef __x86_64__
#define SAVED_REGISTER_WORDS 7
#else
#define SAVED_REGISTER_WORDS 32
#endif

/* exit() only calls the function that runs the handlers, whose frame is small. */
#define EXIT_CODE_SIZE 64
#define LARGEST_FRAME_WORDS 24

const void *exit_scan_find_frame(const void *handlers_frame_end, uintptr_t exit_function)
{
	const uintptr_t *words = handlers_frame_end;

	for (int i = LARGEST_FRAME_WORDS; i--;) {
		if (words[i] - exit_function - 1 < EXIT_CODE_SIZE)
			return &words[i + 1];
	}
	return handlers_frame_end;
}

static void await_scanner(uint64_t key, const struct lttctf_exit_scan *request)
{
	const struct timeval limit = { .tv_sec = LTTCTF_EXIT_SCAN_SECONDS };
	struct sockaddr_un address = lttctf_exit_scan_address(key);
	long socket =
		lttctf_sys(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (socket < 0)
		return;
	if (lttctf_sys(SYS_connect, socket, &address, sizeof(address)) == 0) {
		/* A handler would change the heap while it is copied. */
		uint64_t mask = lttctf_block_signals();

		lttctf_allow_ptrace_by_peer(socket);
		lttctf_sys(SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
		lttctf_sys(SYS_sendto, socket, request, sizeof(*request), MSG_NOSIGNAL, NULL, 0);
		lttctf_sys(SYS_fcntl, socket, F_SETFL, 0);
		while (lttctf_sys(SYS_read, socket, &(char){ 0 }, 1) == -EINTR)
			continue;
		lttctf_restore_signals(mask);
	}
	lttctf_sys(SYS_close, socket);
}

void exit_scan_await(const void *frame_end)
{
	struct lttctf_session_settings session;

	/* A forked child that has had no event has no blocks of its own. */
	if (lttctf_vfork_depth || !lttctf_fork_page.epoch)
		return;
	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (lttctf_process_is_scanned_by(i, &session) &&
		    (session.has_seccomp ? seccomp_allows_basic_calls() :
					   seccomp_allows_all_calls()))
			await_scanner(session.scanner,
				      &(struct lttctf_exit_scan){
					      (uintptr_t)frame_end -
						      SAVED_REGISTER_WORDS * sizeof(void *),
					      .tid = (int32_t)lttctf_sys(SYS_gettid) });
	}
}
