#include "tools/sessiond/collector/probe-link.h"

#include <unistd.h>

#include "tools/protocol/probe.h"
#include "tools/sessiond/collector/scan.h"

/* After so many failures, each this soon after the last, it waits for the next change of rules. */
#define PROBE_EVENTS "events from outside the process (@cpu, @sched, eBPF, ptrace, uprobes)"
#define MAX_FAILURES 3
#define FAILURE_WINDOW_NS (60 * LTTCTF_NS_PER_SECOND)

#define MAX_NOTICES_KEPT 16

static bool needs_probe(const struct session *session)
{
	return session_is_open(session) && session->state->was_ever_started &&
	       rules_need_probe(&(session->watched ?: session)->options.rules);
}

/* The probe may be waiting for room in a ring. */
static void collect(void *context)
{
	struct collector *collector = context;

	process_table_refresh(&collector->processes);
	scan_collect(collector, DRAIN_FULL_SUB_BUFFERS, false);
}

static void note_failure(struct collector *collector, char *failure)
{
	struct probe_child *probe = &collector->probe;
	uint64_t now = lttctf_monotonic_ns();

	if (!failure)
		return;
	if (now - probe->last_failure_ns > FAILURE_WINDOW_NS)
		probe->failures = 0;
	probe->failures++;
	probe->last_failure_ns = now;
	FOR_EACH_SESSION(session, &collector->sessions) {
		if (needs_probe(session) && probe->is_active)
			summary_add_notice(
				&session->summary, UINT64_MAX,
				xformat("%s " PROBE_EVENTS " are missing, because " PROBE_NAME
					" %s",
					probe->failures < MAX_FAILURES ? "some" : "all later",
					failure));
	}
	free(probe->failure);
	probe->failure = failure;
}

static struct pairs request_to(const char *verb)
{
	struct pairs request = { 0 };

	pairs_add(&request, "do", verb);
	return request;
}

static bool ask(struct collector *collector, struct pairs request)
{
	struct probe_child *probe = &collector->probe;

	if (probe->notices.count > MAX_NOTICES_KEPT)
		pairs_free(&probe->notices);
	note_failure(collector, probe_child_send(probe, request, true, collect, collector));
	return probe->pid;
}

static void announce(struct process *process, void *context)
{
	struct collector *collector = context;
	const struct lttctf_buffer_header *header = &process->file.header;
	struct probe_child *probe = &collector->probe;
	struct pairs request;
	bool is_readable;

	if (!probe->pid || process->announced_to == probe->starts || process->ended_ns)
		return;
	process->announced_to = probe->starts;
	is_readable = process_open(process, &collector->sessions, false);
	process_release(process);
	if (!is_readable || (header->flags & LTTCTF_BUFFER_FROM_OUTSIDE))
		return;
	request = request_to("add-runtime");
	pairs_add_number(&request, "pid", (uint32_t)header->pid);
	pairs_add(&request, "program", header->program);
	pairs_add(&request, "file", entry_of_file(process->file.name).text);
	note_failure(collector, probe_child_send(probe, request, false, collect, collector));
}

/* A recording names its processes itself. */
static void announce_all(struct collector *collector)
{
	FOR_EACH_SESSION(session, &collector->sessions) {
		if (session->kind == SESSION_RECORDING)
			return;
	}
	process_table_walk(&collector->processes, announce, collector);
}

static void renew_rules(struct collector *collector)
{
	struct probe_child *probe = &collector->probe;

	do {
		if (!probe->pid)
			note_failure(collector,
				     probe_child_start(probe, collector->processes.rundir));
		process_table_refresh(&collector->processes);
		announce_all(collector);
		if (probe->pid)
			ask(collector, request_to("renew-rules"));
	} while (!probe->pid && probe->failures < MAX_FAILURES);
}

void probe_link_update(struct collector *collector)
{
	struct probe_child *probe = &collector->probe;
	bool is_needed = false;
	bool is_active = false;

	FOR_EACH_SESSION(session, &collector->sessions) {
		is_needed |= needs_probe(session);
		is_active |= needs_probe(session) && session->state->phase == PHASE_RUNNING;
	}
	if (is_active) {
		probe->is_active = true;
		probe->failures = probe->pid ? probe->failures : 0;
		renew_rules(collector);
	} else if (probe->is_active && probe->pid) {
		ask(collector, request_to("renew-rules"));
	}
	probe->is_active = is_active;
	if (is_needed)
		return;
	probe_child_stop(probe);
	unlinkat(collector->processes.rundir, PROBE_TARGETS_NAME, 0);
}

void probe_link_poll(struct collector *collector)
{
	struct probe_child *probe = &collector->probe;

	note_failure(collector, probe_child_check(probe));
	if (probe->is_active && probe->pid)
		announce_all(collector);
	else if (probe->is_active && probe->failures < MAX_FAILURES)
		renew_rules(collector);
}

void probe_link_flush(struct collector *collector)
{
	if (!collector->probe.is_active)
		return;
	process_table_refresh(&collector->processes);
	probe_link_poll(collector);
	if (collector->probe.pid)
		ask(collector, request_to("flush"));
}

static char *take_error(struct probe_child *probe)
{
	const char *reason = pairs_find(&probe->notices, "error");
	char *error = reason ? xstrdup(reason) : NULL;

	pairs_remove(&probe->notices, "error");
	return error;
}

char *probe_link_observe(struct collector *collector, const struct session *session,
			 const struct pairs *request, struct pairs *reply)
{
	struct probe_child *probe = &collector->probe;

	if (!needs_probe(session))
		return NULL;
	pairs_add(reply, "is-observed", "yes");
	while (probe->pid || probe->failures < MAX_FAILURES) {
		struct pairs passed_on = { 0 };

		if (!probe->pid) {
			renew_rules(collector);
			continue;
		}
		pairs_add_all(&passed_on, request);
		pairs_add_number(&passed_on, "session-id", session->settings.id);
		if (ask(collector, passed_on))
			return take_error(probe);
	}
	return xformat(PROBE_EVENTS " cannot be recorded, because " PROBE_NAME " %s",
		       probe->failure);
}

void probe_link_take_notices(struct collector *collector, struct pairs *reply)
{
	pairs_add_all(reply, &collector->probe.notices);
	pairs_free(&collector->probe.notices);
}

void probe_link_close(struct collector *collector)
{
	probe_child_stop(&collector->probe);
	pairs_free(&collector->probe.notices);
	free(collector->probe.failure);
}
