#include "tools/common/constants.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "liblttctf/shared/glob.h"

/* It applies when the bits of the mask have its value. */
struct constant {
	const char *name;
	uint32_t value;
	uint32_t mask;
};

/* clang-format off */
#define FLAG(name) { #name, name, name }
#define PART(name, mask) { #name, name, mask }
#define ONLY(name) { #name, (uint32_t)(name), UINT32_MAX }
#define TABLE(...) (const struct constant[]){ __VA_ARGS__, { 0 } }
#define SOCKET_TYPE(name) { #name, name, 0xf }

static const struct {
	const char *calls; /* globs, with spaces between */
	const char *field; /* a glob */
	const struct constant *constants;
} rows[] = {
	{ "*", "*dirfd", TABLE(ONLY(AT_FDCWD)) },
	{ "file", "fd", TABLE(ONLY(AT_FDCWD)) },
	{ "open openat shm_open", "*flag*", TABLE(
		PART(O_RDONLY, O_ACCMODE), PART(O_WRONLY, O_ACCMODE), PART(O_RDWR, O_ACCMODE),
		FLAG(O_CREAT), FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND),
		FLAG(O_NONBLOCK), FLAG(O_SYNC), FLAG(O_DSYNC), FLAG(O_ASYNC), FLAG(O_DIRECT),
		FLAG(O_TMPFILE), FLAG(O_DIRECTORY), FLAG(O_NOFOLLOW), FLAG(O_NOATIME),
		FLAG(O_CLOEXEC), FLAG(O_PATH)) },
	{ "dup3 pipe2 epoll_create1 inotify_init1 eventfd", "flags",
	  TABLE(FLAG(O_CLOEXEC), FLAG(O_NONBLOCK), FLAG(O_DIRECT)) },
	{ "unlinkat", "flags", TABLE(FLAG(AT_REMOVEDIR)) },
	{ "fstatat statx faccessat fchmodat fchownat linkat utimensat execveat", "flags", TABLE(
		FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_EACCESS), FLAG(AT_SYMLINK_FOLLOW),
		FLAG(AT_NO_AUTOMOUNT), FLAG(AT_EMPTY_PATH)) },
	{ "access faccessat", "mode", TABLE(ONLY(F_OK), FLAG(R_OK), FLAG(W_OK), FLAG(X_OK)) },
	{ "*seek*", "whence", TABLE(
		ONLY(SEEK_SET), ONLY(SEEK_CUR), ONLY(SEEK_END), ONLY(SEEK_DATA), ONLY(SEEK_HOLE)) },
	{ "fcntl", "cmd", TABLE(
		ONLY(F_DUPFD), ONLY(F_DUPFD_CLOEXEC), ONLY(F_GETFD), ONLY(F_SETFD), ONLY(F_GETFL),
		ONLY(F_SETFL), ONLY(F_GETLK), ONLY(F_SETLK), ONLY(F_SETLKW), ONLY(F_OFD_GETLK),
		ONLY(F_OFD_SETLK), ONLY(F_OFD_SETLKW), ONLY(F_SETPIPE_SZ), ONLY(F_GETPIPE_SZ)) },
	{ "flock", "op*", TABLE(FLAG(LOCK_SH), FLAG(LOCK_EX), FLAG(LOCK_NB), FLAG(LOCK_UN)) },
	{ "mmap mprotect", "prot", TABLE(
		ONLY(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE), FLAG(PROT_EXEC)) },
	{ "mmap", "flags", TABLE(
		FLAG(MAP_SHARED_VALIDATE), FLAG(MAP_SHARED), FLAG(MAP_PRIVATE), FLAG(MAP_FIXED),
		FLAG(MAP_ANONYMOUS), FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_LOCKED),
		FLAG(MAP_NORESERVE), FLAG(MAP_POPULATE), FLAG(MAP_STACK), FLAG(MAP_HUGETLB),
		FLAG(MAP_FIXED_NOREPLACE)) },
	{ "mremap", "flags", TABLE(FLAG(MREMAP_MAYMOVE), FLAG(MREMAP_FIXED)) },
	{ "madvise", "advice", TABLE(
		ONLY(MADV_NORMAL), ONLY(MADV_RANDOM), ONLY(MADV_SEQUENTIAL), ONLY(MADV_WILLNEED),
		ONLY(MADV_DONTNEED), ONLY(MADV_FREE), ONLY(MADV_HUGEPAGE), ONLY(MADV_NOHUGEPAGE)) },
	{ "socket socketpair", "domain", TABLE(
		ONLY(AF_UNIX), ONLY(AF_INET), ONLY(AF_INET6), ONLY(AF_NETLINK), ONLY(AF_PACKET)) },
	{ "socket socketpair", "type", TABLE(
		SOCKET_TYPE(SOCK_STREAM), SOCKET_TYPE(SOCK_DGRAM), SOCKET_TYPE(SOCK_RAW),
		SOCKET_TYPE(SOCK_SEQPACKET), FLAG(SOCK_CLOEXEC), FLAG(SOCK_NONBLOCK)) },
	{ "accept*", "flags", TABLE(FLAG(SOCK_CLOEXEC), FLAG(SOCK_NONBLOCK)) },
	{ "send* recv*", "flags", TABLE(
		FLAG(MSG_OOB), FLAG(MSG_PEEK), FLAG(MSG_TRUNC), FLAG(MSG_DONTWAIT),
		FLAG(MSG_WAITALL), FLAG(MSG_NOSIGNAL), FLAG(MSG_MORE), FLAG(MSG_CMSG_CLOEXEC)) },
	{ "shutdown", "how", TABLE(ONLY(SHUT_RD), ONLY(SHUT_WR), ONLY(SHUT_RDWR)) },
	{ "getsockopt", "so_error", TABLE(
		ONLY(ECONNREFUSED), ONLY(ECONNRESET), ONLY(ECONNABORTED), ONLY(ETIMEDOUT), ONLY(EPIPE),
		ONLY(EHOSTUNREACH), ONLY(EHOSTDOWN), ONLY(ENETUNREACH), ONLY(ENETDOWN), ONLY(ENONET),
		ONLY(EACCES), ONLY(EMSGSIZE), ONLY(ENOBUFS), ONLY(ENOPROTOOPT), ONLY(EOPNOTSUPP),
		ONLY(EPROTO)) },
	{ "getaddrinfo getnameinfo", "ret", TABLE(
		ONLY(EAI_ADDRFAMILY), ONLY(EAI_AGAIN), ONLY(EAI_BADFLAGS), ONLY(EAI_FAIL),
		ONLY(EAI_FAMILY), ONLY(EAI_IDN_ENCODE), ONLY(EAI_MEMORY), ONLY(EAI_NODATA),
		ONLY(EAI_NONAME), ONLY(EAI_OVERFLOW), ONLY(EAI_SERVICE), ONLY(EAI_SOCKTYPE),
		ONLY(EAI_SYSTEM)) },
	{ "gethostby*", "h_errno", TABLE(
		ONLY(HOST_NOT_FOUND), ONLY(TRY_AGAIN), ONLY(NO_RECOVERY), ONLY(NO_DATA),
		ONLY(NETDB_INTERNAL)) },
	{ "thrd_create thrd_join mtx_* cnd_*", "ret", TABLE(
		ONLY(thrd_busy), ONLY(thrd_error), ONLY(thrd_nomem), ONLY(thrd_timedout)) },
	{ "epoll_ctl", "op", TABLE(ONLY(EPOLL_CTL_ADD), ONLY(EPOLL_CTL_DEL), ONLY(EPOLL_CTL_MOD)) },
	{ "wait*", "options", TABLE(
		FLAG(WNOHANG), FLAG(WUNTRACED), FLAG(WEXITED), FLAG(WCONTINUED), FLAG(WNOWAIT)) },
	{ "dlopen", "flags", TABLE(
		FLAG(RTLD_LAZY), FLAG(RTLD_NOW), FLAG(RTLD_NOLOAD), FLAG(RTLD_DEEPBIND),
		FLAG(RTLD_GLOBAL), FLAG(RTLD_NODELETE)) },
	{ "*kill* raise", "sig", TABLE(
		ONLY(SIGHUP), ONLY(SIGINT), ONLY(SIGQUIT), ONLY(SIGABRT), ONLY(SIGKILL),
		ONLY(SIGUSR1), ONLY(SIGSEGV), ONLY(SIGUSR2), ONLY(SIGPIPE), ONLY(SIGALRM),
		ONLY(SIGTERM), ONLY(SIGCHLD), ONLY(SIGCONT), ONLY(SIGSTOP), ONLY(SIGTSTP),
		ONLY(SIGWINCH)) },
};
/* clang-format on */

static bool matches_any(const char *globs, const char *name, size_t length)
{
	for (size_t size; (size = strcspn(globs, " ")); globs += size + (globs[size] == ' ')) {
		if (lttctf_glob_match(globs, size, name, length))
			return true;
	}
	return false;
}

const struct constant *constants_for(const char *event, size_t length, const char *field)
{
	size_t prefix = strcspn(event, ":") + 1;

	if (!matches_any("libc:* lttctf:file lttctf:socket", event, length))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (matches_any(rows[i].field, field, strlen(field)) &&
		    matches_any(rows[i].calls, event + prefix, length - prefix))
			return rows[i].constants;
	}
	return NULL;
}

bool constants_find(const char *name, int64_t *value)
{
	for (*value = 1; *value <= EHWPOISON; ++*value) {
		if (strcmp(strerrorname_np((int)*value) ?: "", name) == 0)
			return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (const struct constant *at = rows[i].constants; at->name; at++) {
			*value = (int32_t)at->value;
			if (strcmp(at->name, name) == 0)
				return true;
		}
	}
	return false;
}

bool constants_add(struct buffer *out, const struct constant *constants, uint32_t value)
{
	uint32_t named = 0;

	for (; constants->name; constants++) {
		if ((value & constants->mask) != constants->value || constants->mask & named)
			continue;
		if (named)
			buffer_add_byte(out, '|');
		buffer_add_text(out, constants->name);
		named |= constants->mask;
	}
	if (named && value & ~named) {
		char rest[sizeof("|0xffffffff")];

		buffer_add(out, rest, snprintf(rest, sizeof(rest), "|%#x", value & ~named));
	}
	return named;
}

void constants_add_errno(struct buffer *out, int64_t error)
{
	const char *name = error > 0 && error <= INT_MAX ? strerrorname_np((int)error) : NULL;

	if (!name) {
		char text[32];

		buffer_add(out, text, snprintf(text, sizeof(text), "errno %jd", (intmax_t)error));
		return;
	}
	buffer_add_text(out, name);
	buffer_add_text(out, " (");
	buffer_add_text(out, strerrordesc_np((int)error));
	buffer_add_byte(out, ')');
}
