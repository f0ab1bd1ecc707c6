#include "preload/syscalls/events.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <string.h>
#include <sys/auxv.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/sys.h"
#include "liblttctf/shared/syscalls/describe.h"
#include "preload/base/safe-read.h"
#include "preload/base/scratch.h"
#include "preload/base/seccomp.h"
#include "preload/base/socket-address.h"
#include "preload/event/data.h"
#include "preload/event/describe-fd.h"
#include "preload/event/early-stamp.h"
#include "preload/event/event.h"

#define PAGE 4096

_Static_assert(LTTCTF_SYSCALL_MAX_ARGV <= SCRATCH_SIZE, "argv is packed there");

struct syscall_sites {
	struct lttctf_site begin;
	struct lttctf_site end;
	atomic_bool is_made;
	uint8_t fd_arguments; /* a bit for each */
	bool changes_fds;
	union lttctf_syscall_descriptor descriptors[2];
};

/* By row. Only the pages in use take memory. */
static struct syscall_sites *all_sites;

struct own_memory {
	struct lttctf_syscall_memory memory;
	void *scratch;
};

static bool has_rule_for_syscalls(void)
{
	const size_t length = strlen(LTTCTF_SYSCALL_PROVIDER);
	struct lttctf_rule_cursor cursor;

	do {
		for (cursor = lttctf_rules_begin(lttctf_process.control);
		     lttctf_rules_next(&cursor);) {
			if (cursor.rule.group == LTTCTF_GROUP_SYSCALLS ||
			    (cursor.rule.glob_length >= length &&
			     memcmp(cursor.glob, LTTCTF_SYSCALL_PROVIDER, length) == 0))
				return true;
		}
	} while (!lttctf_rules_unchanged(&cursor));
	return false;
}

static bool is_wanted(unsigned int row, enum lttctf_role role)
{
	union lttctf_syscall_descriptor descriptor;

	lttctf_syscall_describe(&descriptor, row, role);
	return lttctf_rules_match(lttctf_process.control, &descriptor.head, lttctf_process_get_id(),
				  &(bool){ false }) &
	       LTTCTF_STATE_SESSIONS;
}

bool syscall_events_are_wanted(void)
{
	if (!lttctf_process_start() || !lttctf_process.control || !has_rule_for_syscalls())
		return false;
	for (unsigned int row = 0; row < LTTCTF_SYSCALL_ROWS; row++) {
		if (lttctf_syscalls[row].name[0] && (is_wanted(row, LTTCTF_ROLE_SPAN_BEGIN) ||
						     is_wanted(row, LTTCTF_ROLE_SPAN_END)))
			return true;
	}
	return false;
}

bool syscall_events_enable(void)
{
	all_sites = all_sites ?: lttctf_map_private(LTTCTF_SYSCALL_ROWS * sizeof(*all_sites));
	return all_sites;
}

bool syscall_events_are_enabled(void)
{
	return all_sites;
}

static void fill_sites(struct syscall_sites *sites, unsigned int row)
{
	const struct lttctf_syscall *call = &lttctf_syscalls[row];

	lttctf_syscall_describe(&sites->descriptors[0], row, LTTCTF_ROLE_SPAN_BEGIN);
	lttctf_syscall_describe(&sites->descriptors[1], row, LTTCTF_ROLE_SPAN_END);
	lttctf_site_init(&sites->begin, &sites->descriptors[0]);
	lttctf_site_init(&sites->end, &sites->descriptors[1]);
	sites->changes_fds = call->result == LTTCTF_RESULT_FD || row == __NR_fcntl;
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		sites->fd_arguments |= (call->arguments[i].kind == LTTCTF_ARG_FD) << i;
		sites->changes_fds |= call->arguments[i].kind == LTTCTF_ARG_FD_PAIR;
	}
}

static __attribute__((noinline)) struct syscall_sites *make_sites(unsigned int row)
{
	struct syscall_sites *sites = &all_sites[row];
	struct lttctf_lock_guard guard;

	/* With no vDSO, the runtime makes these two through libc for its own events. */
	if ((row == __NR_clock_gettime || row == __NR_getcpu) && !getauxval(AT_SYSINFO_EHDR))
		return NULL;
	if (!lttctf_process_lock(&guard))
		return NULL;
	if (!sites->is_made)
		fill_sites(sites, row);
	/* Pairs with the acquire in sites_of(). */
	atomic_store_explicit(&sites->is_made, true, memory_order_release);
	lttctf_unlock(&guard);
	return sites;
}

static inline struct syscall_sites *sites_of(unsigned int row)
{
	/* Pairs with the release in make_sites(). */
	return atomic_load_explicit(&all_sites[row].is_made, memory_order_acquire) ?
		       &all_sites[row] :
		       make_sites(row);
}

/* One that runs into an unreadable page before `*size` is a bad one, as it is to the kernel. */
static const char *view_string(const char *text, size_t *size)
{
	for (size_t checked = 0; checked < *size;) {
		size_t part = PAGE - (uintptr_t)(text + checked) % PAGE;
		size_t length;

		part = part < *size - checked ? part : *size - checked;
		if (!safe_can_read(text + checked, 1))
			return NULL;
		length = strnlen(text + checked, part);
		checked += length;
		if (length < part)
			*size = ++checked;
	}
	return text;
}

static const void *view(struct lttctf_syscall_memory *memory, uint64_t address, size_t *size,
			enum lttctf_view how)
{
	const void *start = (const void *)address;

	(void)memory;
	if (how != LTTCTF_VIEW_STRING)
		return how == LTTCTF_VIEW_USED || safe_can_read(start, *size) ? start : NULL;
	start = view_string(start, size);
	/* It may be a relative path, unless it is empty. */
	return *size > 1 ? fd_path_used(start) : start;
}

static void *room(struct lttctf_syscall_memory *memory, size_t size)
{
	(void)size;
	return ((struct own_memory *)memory)->scratch = scratch_take();
}

static const char *peer(struct lttctf_syscall_memory *memory, char *text, int fd)
{
	(void)memory;
	return seccomp_allows_basic_calls() ? address_format_peer(text, fd) : NULL;
}

static __attribute__((noinline)) void note_used_fds(const struct syscall_span *span)
{
	const uint64_t *arguments = span->call.arguments;

	if ((uint32_t)span->call.number == __NR_close) {
		fd_closing((int)arguments[0]);
		return;
	}
	for (unsigned int rest = span->sites->fd_arguments; rest; rest &= rest - 1)
		fd_used((int)arguments[__builtin_ctz(rest)]);
}

/* Not inlined, so that its frame is gone while the call blocks or a handler interrupts it. */
__attribute__((noinline)) void syscall_begin(struct syscall_span *span)
{
	unsigned int row = lttctf_syscall_row(span->call.number);
	struct own_memory own = { { view, room, peer }, NULL };
	const uint64_t *arguments = span->call.arguments;
	struct lttctf_syscall_slots slots;

	span->start = (struct lttctf_span_start){ 0 };
	span->call.address_capacity = 0;
	span->sites = all_sites && !event_is_muted ? sites_of(row) : NULL;
	if (!span->sites || !lttctf_site_is_on(&span->sites->begin))
		return;
	if (span->sites->fd_arguments)
		note_used_fds(span);
	else if (row == __NR_close_range && !(arguments[2] & CLOSE_RANGE_CLOEXEC))
		fd_forget_range(arguments[0], arguments[1]);
	early_stamp_system_calls++;
	lttctf_syscall_begin_slots(&slots, &span->call, &own.memory);
	lttctf_emit_begin(&span->sites->begin, slots.words, &span->start);
	if (own.scratch)
		scratch_release(own.scratch);
}

/* `slots` are those of the end: the result, the error, and then any pair of descriptors. */
static __attribute__((noinline)) void note_new_fds(const struct syscall_span *span,
						   const uint64_t *slots)
{
	uint32_t sessions = lttctf_site_state(&span->sites->end) & LTTCTF_STATE_SESSIONS;
	unsigned int row = lttctf_syscall_row(span->call.number);
	int command = (int)span->call.arguments[1];

	if (lttctf_syscalls[row].result == LTTCTF_RESULT_FD ||
	    (row == __NR_fcntl && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))) {
		fd_opened_in((int)slots[0], sessions);
	} else if (row != __NR_fcntl) {
		fd_opened_in((int)slots[2], sessions);
		fd_opened_in((int)slots[3], sessions);
	}
}

static __attribute__((noinline)) void end_with_data(const struct syscall_span *span,
						    const uint64_t *slots, int64_t result)
{
	unsigned int row = lttctf_syscall_row(span->call.number);
	int index = lttctf_syscall_data_argument(&lttctf_syscalls[row]);
	const uint64_t *arguments = span->call.arguments;
	struct data_source source = { .kind = DATA_IN_BUFFER };

	if (index < 0) {
		lttctf_emit_end(&span->sites->end, slots, &span->start);
		return;
	}
	if (row == __NR_recvfrom || row == __NR_recvmsg || row == __NR_recvmmsg)
		result = data_received((int)arguments[0],
				       (int)arguments[row == __NR_recvmsg ? 2 : 3], result);
	source.start = (const void *)arguments[index];
	source.count = arguments[index + 1];
	source.result = result;
	switch (lttctf_syscalls[row].arguments[index].kind) {
	case LTTCTF_ARG_VECTOR_IN:
	case LTTCTF_ARG_VECTOR_OUT:
		source.kind = DATA_IN_VECTOR;
		break;
	case LTTCTF_ARG_MESSAGE_IN:
	case LTTCTF_ARG_MESSAGE_OUT:
		source.kind = DATA_IN_MESSAGE;
		break;
	case LTTCTF_ARG_MESSAGES:
		source.kind = DATA_IN_MESSAGES;
		break;
	}
	data_emit_end(&span->sites->end, slots, &span->start, &source);
}

__attribute__((noinline)) void syscall_end(const struct syscall_span *span, int64_t result)
{
	struct own_memory own = { { view, room, peer }, NULL };
	struct lttctf_syscall_slots slots;

	if (!span->sites || !lttctf_site_is_on(&span->sites->end))
		return;
	early_stamp_system_calls++;
	lttctf_syscall_end_slots(&slots, &span->call, result, &own.memory);
	if (span->sites->changes_fds && result >= 0)
		note_new_fds(span, slots.words);
	if (data_is_wanted(&span->sites->end))
		end_with_data(span, slots.words, result);
	else
		lttctf_emit_end(&span->sites->end, slots.words, &span->start);
}
