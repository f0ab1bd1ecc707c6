#include "tools/probe/syscalls/ebpf.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/common/library.h"
#include "tools/common/task.h"
#include "tools/probe/rules.h"
#include "tools/probe/syscalls/calls.h"
#include "tools/probe/syscalls/ebpf-plans.h"
#include "tools/probe/syscalls/ebpf-ring.h"

#define MAX_PROGRAMS 8

static struct wire_shared *shared;
static int marks = -1;
static int programs[MAX_PROGRAMS];
static int links[MAX_PROGRAMS];
static size_t program_count;
static size_t link_count;

#if WITH_LIBBPF
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#define CALL(function) FROM(BPF, function)

/* All threads share the ring, and cannot wait for room in it. */
#define BUFFERS_IN_RING 8
#define SMALLEST_RING ((uint64_t)1 << 20)
#define LARGEST_RING ((uint64_t)1 << 30)

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"program_start: .incbin \"tools/probe/syscalls/program.bpf.o\"\n"
	"program_end:\n"
	".popsection");
extern const char program_start[] __attribute__((visibility("hidden")));
extern const char program_end[] __attribute__((visibility("hidden")));

static uint32_t ring_size_for(uint32_t sessions)
{
	uint64_t size = SMALLEST_RING;

	FOR_EACH_BIT(session, sessions) {
		const struct lttctf_session_settings *settings = rules_session(session);

		while (size < LARGEST_RING && size < (uint64_t)BUFFERS_IN_RING *
							      settings->sub_buffer_size *
							      settings->sub_buffer_count)
			size *= 2;
	}
	return size;
}

/* Returns NULL and sets errno on failure. */
static struct bpf_object *load_object(uint32_t ring_size, bool is_kernel_old)
{
	struct bpf_object *object =
		CALL(bpf_object__open_mem)(program_start, program_end - program_start, NULL);
	int result;

	if (!object)
		return NULL;
	CALL(bpf_map__set_max_entries)
	(CALL(bpf_object__find_map_by_name)(object, "ring"), ring_size);
	CALL(bpf_program__set_autoload)
	(CALL(bpf_object__find_program_by_name)(object, "before_exec"), !is_kernel_old);
	result = CALL(bpf_object__load)(object);
	if (result == 0)
		return object;
	CALL(bpf_object__close)(object);
	errno = -result;
	return NULL;
}

static int map_of(struct bpf_object *object, const char *name)
{
	return CALL(bpf_object__find_map_fd_by_name)(object, name);
}

static bool take_object(struct bpf_object *object, uint32_t ring_size, int epoll)
{
	void *memory = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED,
			    map_of(object, "shared"), 0);

	if (memory == MAP_FAILED || !ebpf_ring_open(map_of(object, "ring"), ring_size))
		return false;
	shared = memory;
	shared->pid_namespace = task_pid_namespace(getpid());
	marks = map_of(object, "marks");
	epoll_ctl(epoll, EPOLL_CTL_ADD, map_of(object, "ring"),
		  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	for (struct bpf_program *program = NULL;
	     (program = CALL(bpf_object__next_program)(object, program));) {
		if (CALL(bpf_program__autoload)(program))
			programs[program_count++] = CALL(bpf_program__fd)(program);
	}
	return true;
}

static char *load(int epoll, uint32_t sessions)
{
	const char *error = library_load(LIBRARY_BPF);
	uint32_t ring_size = ring_size_for(sessions);
	struct bpf_object *object;

	if (error)
		return xformat("is not there: %s", error);
	object = load_object(ring_size, false);
	if (!object && errno == ESRCH)
		object = load_object(ring_size, true);
	if (object && take_object(object, ring_size, epoll))
		return NULL;
	if (errno == EPERM)
		return xstrdup(
			"needs root, or CAP_BPF and CAP_PERFMON, outside any user namespace");
	return xformat("needs Linux 5.13 with BTF and %u MiB of memory, and failed with: %s",
		       ring_size >> 20, strerror(errno));
}

static int attach(int program)
{
	return CALL(bpf_raw_tracepoint_open)(NULL, program);
}

/* Removes it if `mark` is NULL. Without a serial, it keeps the one that is there. */
static bool set_mark(int process, struct wire_mark *mark)
{
	struct wire_mark old;

	if (!mark)
		return CALL(bpf_map_delete_elem)(marks, &process) == 0;
	if (!mark->serial && CALL(bpf_map_lookup_elem)(marks, &process, &old) == 0)
		mark->serial = old.serial;
	return CALL(bpf_map_update_elem)(marks, &process, mark, BPF_ANY) == 0;
}
#else
static char *load(int epoll, uint32_t sessions)
{
	(void)epoll, (void)sessions;
	return xstrdup("was left out of this lttctf; on Debian for x86-64, install libbpf-dev and "
		       "clang, and build it again");
}

#define attach(program) ((void)(program), -1)
#define set_mark(process, mark) ((void)marks, (void)(mark), false)
#endif

const char *ebpf_attach(int epoll, uint32_t sessions)
{
	static char *refusal;

	if (!shared && !refusal) {
		refusal = load(epoll, sessions);
		ebpf_renew(sessions);
	}
	/* The program for exits goes first, so that no call seems never to end. */
	while (!refusal && link_count < program_count) {
		links[link_count] = attach(programs[program_count - 1 - link_count]);
		if (links[link_count] < 0)
			refusal = xformat("could not be attached: %s", strerror(errno));
		else
			link_count++;
	}
	if (refusal)
		ebpf_detach();
	return refusal;
}

void ebpf_detach(void)
{
	while (link_count)
		close(links[--link_count]);
}

bool ebpf_is_attached(void)
{
	return link_count;
}

void ebpf_renew(uint32_t sessions)
{
	if (!shared)
		return;
	shared->data_limit = MIN(calls_data_limit(sessions), WIRE_MAX_DATA);
	for (unsigned int number = 0; number < WIRE_PLANS; number++)
		shared->plans[number] = ebpf_plan_for(lttctf_syscall_row(number), sessions);
}

static bool change_mark(int32_t pid, struct wire_mark *mark)
{
	int process = (int)syscall(SYS_pidfd_open, pid, 0);
	bool is_changed = process >= 0 && set_mark(process, mark);
	int error = errno;

	close(process);
	errno = error;
	return is_changed;
}

bool ebpf_mark(int32_t pid, bool follows_children, bool is_new)
{
	static uint32_t serial;

	return change_mark(pid, &(struct wire_mark){ is_new ? ++serial : 0, follows_children });
}

void ebpf_unmark(int32_t pid)
{
	change_mark(pid, NULL);
}

uint64_t ebpf_lost(void)
{
	return shared ? __atomic_load_n(&shared->lost, __ATOMIC_RELAXED) : 0;
}
