#include "tools/probe/resident.h"

#include <sys/param.h>

#include "tools/common/task.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"

/* Nothing can be read at an exit, so a young process is read more often. */
#define SHORTEST_PERIOD_NS (5 * LTTCTF_NS_PER_MS)
#define LONGEST_PERIOD_NS (100 * LTTCTF_NS_PER_MS)
#define PERIODS_IN_AGE 32

static struct event_type size_type = {
	"resident:size", LTTCTF_GROUP_RESIDENT,
	.fields = FIELDS({ "anonymous", .type = FIELD_U64 }, { "file", .type = FIELD_U64 },
			 { "shared", .type = FIELD_U64 }, { "swapped", .type = FIELD_U64 })
};

static uint64_t bytes_in(const char *status, const char *label)
{
	return task_field(status, label, 10) * 1024;
}

/* A thread that has exited shows no memory, even if it is the main one. */
static bool emit_size(struct thread *thread)
{
	char status[TASK_TEXT_SIZE];

	if (task_read_file(thread->tid, "status", status) <= 0 || !strstr(status, "\nRssAnon:"))
		return false;
	emit(thread, &size_type,
	     (uint64_t[]){ bytes_in(status, "\nRssAnon:"), bytes_in(status, "\nRssFile:"),
			   bytes_in(status, "\nRssShmem:"), bytes_in(status, "\nVmSwap:") },
	     NULL);
	return true;
}

/* The main thread is preferred, since each thread that has events gets a stream. */
static void read_process(struct process *process)
{
	struct thread *main_thread = thread_find(process->pid);

	if (main_thread && emit_size(main_thread))
		return;
	FOR_EACH_THREAD(thread, process) {
		if (emit_size(thread))
			return;
	}
}

static uint64_t read_those_due(bool is_flush)
{
	uint64_t pause_ns = UINT64_MAX;

	FOR_EACH_PROCESS(process) {
		uint64_t period_ns = (probe_now() - process->start_ns) / PERIODS_IN_AGE;

		if (!emit_is_wanted(process, &size_type))
			continue;
		if (is_flush || probe_now() >= process->resident_due_ns) {
			read_process(process);
			process->resident_due_ns =
				probe_now() +
				MIN(MAX(period_ns, SHORTEST_PERIOD_NS), LONGEST_PERIOD_NS);
		}
		pause_ns = MIN(pause_ns, process->resident_due_ns - probe_now());
	}
	return pause_ns;
}

const struct source resident_source = {
	.events = (struct event_type *const[]){ &size_type, NULL },
	.poll = read_those_due,
};
