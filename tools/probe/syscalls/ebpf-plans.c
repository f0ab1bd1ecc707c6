#include "tools/probe/syscalls/ebpf-plans.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "tools/probe/syscalls/calls.h"

/* `argument` counts from the one that has the kind. */
#define FIXED(type)                         \
	{                                   \
		COPY_FIXED, 0, sizeof(type) \
	}
#define LENGTH                                   \
	{                                        \
		COPY_FIXED, 1, sizeof(socklen_t) \
	}
#define OF_KIND(copy_kind)          \
	{                           \
		.kind = (copy_kind) \
	}

/* Each covers what slots.c reads for that kind. */
static const struct {
	struct wire_copy at_entry;
	struct wire_copy at_exit[2];
} copies[LTTCTF_ARG_KINDS] = {
	[LTTCTF_ARG_PATH] = { .at_entry = OF_KIND(COPY_PATH) },
	[LTTCTF_ARG_TEXT] = { .at_entry = OF_KIND(COPY_STRING) },
	[LTTCTF_ARG_TEXT_OUT] = { .at_exit = { { COPY_RESULT, 0, 1 } } },
	[LTTCTF_ARG_ARGV] = { .at_entry = OF_KIND(COPY_STRINGS) },
	[LTTCTF_ARG_BYTES_IN] = { .at_exit = { OF_KIND(COPY_DATA) } },
	[LTTCTF_ARG_BYTES_OUT] = { .at_exit = { OF_KIND(COPY_DATA) } },
	[LTTCTF_ARG_VECTOR_IN] = { .at_exit = { OF_KIND(COPY_DATA_VECTOR) } },
	[LTTCTF_ARG_VECTOR_OUT] = { .at_exit = { OF_KIND(COPY_DATA_VECTOR) } },
	[LTTCTF_ARG_MESSAGE_IN] = { OF_KIND(COPY_MESSAGE_NAME), { OF_KIND(COPY_DATA_MESSAGE) } },
	[LTTCTF_ARG_MESSAGE_OUT] = { FIXED(struct msghdr),
				     { OF_KIND(COPY_MESSAGE_NAME), OF_KIND(COPY_DATA_MESSAGE) } },
	[LTTCTF_ARG_MESSAGES] = { .at_exit = { { COPY_RESULT, 0, sizeof(struct mmsghdr) },
					       OF_KIND(COPY_DATA_MESSAGES) } },
	[LTTCTF_ARG_ADDRESS_IN] = { .at_entry = { COPY_SIZED, 0, sizeof(struct sockaddr_un) } },
	[LTTCTF_ARG_ADDRESS_OUT] = { LENGTH, { LENGTH, FIXED(struct sockaddr_un) } },
	[LTTCTF_ARG_PEER_OUT] = { LENGTH, { LENGTH, FIXED(struct sockaddr_un) } },
	[LTTCTF_ARG_OPTION_IN] = { .at_exit = { FIXED(struct timeval) } },
	[LTTCTF_ARG_OPTION_OUT] = { .at_exit = { LENGTH, FIXED(int) } },
	[LTTCTF_ARG_TIMESPEC] = { .at_entry = FIXED(struct timespec) },
	[LTTCTF_ARG_TIMEVAL] = { .at_entry = FIXED(struct timeval) },
	[LTTCTF_ARG_FUTEX_TIMEOUT] = { .at_entry = FIXED(struct timespec) },
	[LTTCTF_ARG_FD_PAIR] = { .at_exit = { FIXED(int[2]) } },
	[LTTCTF_ARG_WAIT_STATUS] = { .at_exit = { FIXED(int) } },
	[LTTCTF_ARG_CHILD_INFO] = { .at_exit = { FIXED(siginfo_t) } },
	[LTTCTF_ARG_STAT] = { .at_exit = { FIXED(struct stat) } },
	[LTTCTF_ARG_STATX] = { .at_exit = { FIXED(struct statx) } },
	[LTTCTF_ARG_EPOLL_EVENT] = { .at_entry = FIXED(uint32_t) },
	[LTTCTF_ARG_OPEN_HOW] = { .at_entry = FIXED(uint64_t[3]) },
	[LTTCTF_ARG_CLONE_ARGS] = { .at_entry = FIXED(uint64_t) },
};

static void add_copy(struct wire_copy *list, struct wire_copy copy, int argument)
{
	copy.argument += argument;
	for (int i = 0; copy.kind && i < WIRE_COPIES; i++) {
		if (!list[i].kind) {
			list[i] = copy;
			return;
		}
	}
}

struct wire_plan ebpf_plan_for(unsigned int row, uint32_t sessions)
{
	const struct lttctf_syscall *call = &lttctf_syscalls[row];
	struct call_wishes wishes = calls_wishes(row);
	struct wire_plan plan = {
		.entry_events = (wishes.begin & sessions) != 0,
		.exit_events = (wishes.end & sessions) && call->result != LTTCTF_RESULT_NEVER,
		.returns_descriptor = call->result == LTTCTF_RESULT_FD,
	};
	size_t descriptors = 0;

	plan.is_sent =
		plan.entry_events || plan.exit_events || strncmp(call->name, "execve", 6) == 0;
	if (wishes.stacks & sessions)
		plan.stack = STACK_ALWAYS;
	else if (strcmp(call->name, "futex") == 0)
		plan.stack = STACK_IF_FUTEX_WAIT;
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		uint8_t kind = call->arguments[i].kind;

		if (kind == LTTCTF_ARG_FD && descriptors < ARRAY_SIZE(plan.descriptors))
			plan.descriptors[descriptors++] = i + 1;
		add_copy(plan.at_entry, copies[kind].at_entry, i);
		add_copy(plan.at_exit, copies[kind].at_exit[0], i);
		add_copy(plan.at_exit, copies[kind].at_exit[1], i);
	}
	return plan;
}
