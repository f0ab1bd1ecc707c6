#include "preload/event/describe-fd.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/absolute-path.h"
#include "preload/base/scratch.h"
#include "preload/base/seccomp.h"
#include "preload/base/socket-address.h"
#include "preload/event/event.h"
#include "preload/event/listeners.h"

/* Descriptors beyond these 2^20, which is the kernel's default limit, are not described. */
#define STAMPS_PER_PAGE 512
#define PAGES 2048

/* For each descriptor, fd_stamp() when the trace was last told of it; or 0. */
static _Atomic uint64_t *_Atomic pages[PAGES];
static _Atomic uint64_t directory_stamp;

union any_address {
	struct sockaddr plain;
	struct sockaddr_un local;
};

union scratch {
	char path[PATH_TEXT_SIZE];
	struct {
		union any_address own;
		union any_address other;
		char local[ADDRESS_TEXT_SIZE];
		char peer[ADDRESS_TEXT_SIZE];
	};
};
_Static_assert(sizeof(union scratch) <= SCRATCH_SIZE, "it must fit");

/* clang-format off */
#define FILE_FIELDS INT("fd", int, fd) STRING("path", path) BOOL("repeated", is_repeated)
#define SOCKET_FIELDS INT("fd", int, fd) INT("domain", int, domain) HEX("type", int, type) \
	INT("protocol", int, protocol) STRING("local_addr", local) STRING("addr", peer) \
	BOOL("server", is_server) BOOL("repeated", is_repeated)
/* clang-format on */

DEFINE_SITE(file_site, "lttctf:file", FILES, POINT, FILE_FIELDS)
DEFINE_SITE(socket_site, "lttctf:socket", NET, POINT, SOCKET_FIELDS)
/* The same two, for a session that has @syscalls without those groups. */
DEFINE_SITE(syscalls_file_site, "lttctf:file", SYSCALLS, POINT, FILE_FIELDS)
DEFINE_SITE(syscalls_socket_site, "lttctf:socket", SYSCALLS, POINT, SOCKET_FIELDS)

static uint32_t sessions_of(struct lttctf_site *site)
{
	return lttctf_site_is_on(site) && !event_is_muted ?
		       lttctf_site_state(site) & LTTCTF_STATE_SESSIONS :
		       0;
}

static uint32_t file_sessions(void)
{
	return sessions_of(file_site()) | sessions_of(syscalls_file_site());
}

static uint32_t socket_sessions(void)
{
	return sessions_of(socket_site()) | sessions_of(syscalls_socket_site());
}

static bool is_wanted(void)
{
	return file_sessions() || socket_sessions();
}

static void record_once(struct lttctf_site *site, struct lttctf_site *twin, const uint64_t *slots)
{
	uint64_t served = sessions_of(site);

	clock_fence();
	if (served)
		lttctf_emit(site, slots);
	if (sessions_of(twin) & ~served)
		lttctf_emit_in_state(twin, slots,
				     lttctf_site_state(twin) &
					     ~(served | LTTCTF_STATE_CONDITIONAL));
}

/*
 * The high half changes with the rules, when calls may have gone unrecorded. The low half changes
 * when a reader may lack earlier events: in a new chunk or process, or as a ring is overwritten.
 */
uint64_t fd_stamp(void)
{
	const struct lttctf_control *control = lttctf_process.control;

	if (!control)
		return 0;
	return atomic_load_explicit(&control->header.generation, memory_order_relaxed) |
	       (uint32_t)(atomic_load_explicit(&control->doorbell.rotations, memory_order_relaxed) +
			  atomic_load_explicit(&lttctf_overwriting_steps, memory_order_relaxed) +
			  (atomic_load_explicit(&lttctf_fork_page.epoch, memory_order_relaxed)
			   << 24));
}

static __attribute__((noinline)) void add_page(unsigned int index)
{
	const size_t size = STAMPS_PER_PAGE * sizeof(uint64_t);
	_Atomic uint64_t *page = lttctf_map_private(size);
	_Atomic uint64_t *none = NULL;

	/* Pairs with the load in stamp_of(). */
	if (page && !atomic_compare_exchange_strong(&pages[index], &none, page))
		lttctf_unmap(page, size, false);
}

static inline _Atomic uint64_t *stamp_of(int fd, bool may_add)
{
	unsigned int index = (unsigned int)fd / STAMPS_PER_PAGE;
	_Atomic uint64_t *page;

	if (index >= PAGES)
		return NULL;
	if (may_add && !pages[index] && seccomp_allows_basic_calls())
		add_page(index);
	/* Pairs with the exchange in add_page(). */
	page = atomic_load_explicit(&pages[index], memory_order_acquire);
	return page ? &page[(unsigned int)fd % STAMPS_PER_PAGE] : NULL;
}

/* A vfork() child has its parent's memory, but descriptors of its own. */
static void set_stamp(_Atomic uint64_t *stamp, uint64_t value)
{
	if (stamp && !lttctf_vfork_depth)
		atomic_store_explicit(stamp, value, memory_order_relaxed);
}

static int socket_option(int fd, int name)
{
	int value = -1;

	lttctf_sys(SYS_getsockopt, fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/* The length, or 0. */
static socklen_t get_address(long call, int fd, union any_address *address)
{
	socklen_t length = sizeof(*address);

	address->plain.sa_family = AF_UNSPEC;
	return lttctf_sys(call, fd, address, &length) < 0 ? 0 : length;
}

void fd_listens(int fd)
{
	listeners_note_listen(fd);
	if (socket_sessions() && seccomp_allows_all_calls())
		listeners_find_ports();
}

/* Under a seccomp filter it gives only the peer, and a type of 0. */
static void describe_socket(int fd, bool is_repeated, union scratch *scratch)
{
	bool may_ask = seccomp_allows_all_calls();
	socklen_t own_length = may_ask ? get_address(SYS_getsockname, fd, &scratch->own) : 0;
	socklen_t other_length = get_address(SYS_getpeername, fd, &scratch->other);
	const char *local = address_format(scratch->local, &scratch->own, own_length);
	const char *peer = address_format(scratch->peer, &scratch->other, other_length);
	int domain = (may_ask ? &scratch->own : &scratch->other)->plain.sa_family;
	int type = may_ask ? socket_option(fd, SO_TYPE) : 0;
	int protocol = may_ask ? socket_option(fd, SO_PROTOCOL) : 0;
	bool is_server = false;

	if (may_ask && !other_length) {
		is_server = socket_option(fd, SO_ACCEPTCONN) == 1;
		if (is_server)
			listeners_add(&scratch->own.plain);
	} else if (may_ask && type != SOCK_DGRAM) {
		listeners_find_ports();
		is_server = listeners_have_port_of(&scratch->own.plain) || (local && !peer);
	}
	if (other_length && !peer)
		peer = "(unnamed)";
	record_once(socket_site(), syscalls_socket_site(), SLOTS(SOCKET_FIELDS));
}

static void describe_file(int fd, bool is_repeated, char text[PATH_TEXT_SIZE])
{
	const char *path;

	path_from_descriptor(text, fd, "");
	path = *text ? text : NULL;
	record_once(file_site(), syscalls_file_site(), SLOTS(FILE_FIELDS));
}

/* The type bits of its mode, or -1 if it is not open. */
static __attribute__((noinline)) int file_type(int fd)
{
	struct stat status;

	return lttctf_sys(SYS_fstat, fd, &status) < 0 ? -1 : (int)(status.st_mode & S_IFMT);
}

static bool describe(int fd, bool is_repeated)
{
	const char *path = NULL;
	union scratch *scratch;
	int type;

	if (!seccomp_allows_basic_calls()) {
		record_once(file_site(), syscalls_file_site(), SLOTS(FILE_FIELDS));
		return true;
	}
	type = fd >= 0 ? file_type(fd) : 0;
	scratch = type >= 0 ? scratch_take() : NULL;
	if (!scratch)
		return false;
	if (type == S_IFSOCK && socket_sessions())
		describe_socket(fd, is_repeated, scratch);
	else if (file_sessions())
		describe_file(fd, is_repeated, scratch->path);
	scratch_release(scratch);
	return true;
}

static __attribute__((noinline)) int renew(int fd)
{
	_Atomic uint64_t *stamp = &directory_stamp;
	uint64_t now;

	if (!is_wanted() || (fd != AT_FDCWD && !(stamp = stamp_of(fd, true))))
		return fd;
	/* This sets up a forked child, which changes the stamp. */
	lttctf_thread_get();
	now = fd_stamp();
	if (describe(fd, LTTCTF_STATE_GENERATION(*stamp) == LTTCTF_STATE_GENERATION(now)))
		set_stamp(stamp, now);
	return fd;
}

static inline bool is_current(const _Atomic uint64_t *stamp)
{
	return stamp && atomic_load_explicit(stamp, memory_order_relaxed) == fd_stamp() &&
	       !lttctf_vfork_depth;
}

int fd_used(int fd)
{
	return fd < 0 || is_current(stamp_of(fd, false)) ? fd : renew(fd);
}

const char *fd_path_used(const char *path)
{
	if (path && *path != '/' && !is_current(&directory_stamp))
		renew(AT_FDCWD);
	return path;
}

int fd_opened_since(int fd, uint64_t stamp)
{
	if (is_wanted())
		set_stamp(stamp_of(fd, true), stamp);
	return fd;
}

int fd_opened(int fd)
{
	return fd_opened_since(fd, fd_stamp());
}

void fd_opened_in(int fd, uint32_t sessions)
{
	if (!((file_sessions() | socket_sessions()) & ~sessions))
		fd_opened(fd);
}

/* Where libc's close() is recorded, its wrapper has already described and forgotten it. */
void fd_closing(int fd)
{
	fd_forget(IS_ON(file_site) ? fd : fd_used(fd));
}

int fd_forget(int fd)
{
	set_stamp(stamp_of(fd, false), 0);
	return fd;
}

void fd_forget_range(unsigned int first, unsigned int last)
{
	for (unsigned int fd = first; fd <= last && fd < PAGES * STAMPS_PER_PAGE; fd++) {
		if (pages[fd / STAMPS_PER_PAGE])
			fd_forget((int)fd);
		else
			fd |= STAMPS_PER_PAGE - 1;
	}
}

void fd_forget_all(void)
{
	fd_forget_range(0, UINT_MAX);
	directory_stamp = 0;
	listeners_note_attach();
}

bool fd_is_read_only(int fd)
{
	return seccomp_allows_all_calls() &&
	       (lttctf_sys(SYS_fcntl, fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

/* lttctf:process has just given the working directory. */
__attribute__((constructor)) static void stamp_first_directory(void)
{
	directory_stamp = fd_stamp();
}
