/* Follows the modules and threads of the processes that have uprobes. */
#include <errno.h>

#include "liblttctf/shared/call-table.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/perf.h"
#include "tools/probe/process-info.h"
#include "tools/probe/uprobes.h"
#include "tools/probe/uprobes/hit.h"
#include "tools/probe/uprobes/opening.h"
#include "tools/remote/memory.h"
#include "tools/remote/space.h"

/* A thread that was being started when its parent got its events shows within this time. */
#define SETTLING_NS (100 * LTTCTF_NS_PER_MS)
#define MAX_ROUNDS 8
#define PAUSE_NS (10 * LTTCTF_NS_PER_MS)
/* The longest stretch of code that the shim replaces with a jump. */
#define LONGEST_PATCH 24
#define BREAKPOINT 0xcc

struct file_plan {
	struct plan plan;
	struct file_plan *next;
	char *failure; /* why it cannot be used, in words that follow a program's name; or NULL */
};

/* A plan whose events are being opened on a process's threads. */
struct settling {
	struct settling *next;
	struct file_plan *plan;
	int32_t pid;
	uint64_t until_ns;
	struct map opened; /* by tid */
};

static struct uprobe_session {
	uint64_t id; /* or 0 */
	struct pairs request;
	struct map matched; /* by the index of a pair in that */
	bool has_started;
	char *error; /* the first failure before it started */
	size_t uprobe_count;
	struct file_plan *plans;
	struct batch *batches;
	struct settling *settlings;
} sessions[LTTCTF_MAX_SESSIONS];

static void fail(unsigned int index, struct process *process, const char *text)
{
	struct uprobe_session *session = &sessions[index];

	if (!session->has_started && !session->error && process->is_root)
		session->error = xformat("%s %s", process->program, text);
	else
		emit_notice(process, text);
}

static void define(struct uprobe_session *session, struct file_plan *made)
{
	struct plan *plan = &made->plan;
	int error;

	if (session->uprobe_count + plan->count > MAX_UPROBES) {
		made->failure = xformat(
			"would need more than %d uprobes with those in %s, and each may take 50 ms to "
			"remove; choose fewer functions or probes, or start the program with `lttctf "
			"record`",
			MAX_UPROBES, plan->path);
		return;
	}
	session->uprobe_count += plan->count;
	error = batches_define(plan, &session->batches);
	if (error)
		made->failure =
			xformat("cannot have uprobes in %s: %s; they need Linux 5.4 or later",
				plan->path, strerror(error));
}

static struct file_plan *plan_for(unsigned int index, struct process *process,
				  const struct remote_module *module)
{
	struct uprobe_session *session = &sessions[index];
	struct file_plan *made;

	for (made = session->plans; made; made = made->next) {
		if (made->plan.file == module->file)
			return made;
	}
	made = xcalloc(1, sizeof(*made));
	*made = (struct file_plan){ { index, module->file, module->path, .pid = process->pid },
				    .next = session->plans };
	session->plans = made;
	module->file->users++;
	plan_usdt(&made->plan);
	plan_functions(&made->plan, &session->request, &session->matched);
	if (made->plan.count) {
		FOR_EACH_PROCESS(each)
			rules_choose(each);
		/* The daemon learns from its file which patterns have matched. */
		process_info_open(process);
	}
	define(session, made);
	if (session->has_started && made->plan.count && !made->failure)
		plan_add_notice(
			&made->plan,
			"loaded %s during the recording, and may have run some of it before its "
			"uprobes were set",
			module->path);
	if (!made->failure) {
		FOR_EACH_PAIR(notice, &made->plan.notices)
			emit_notice(process, notice->value);
	}
	return made;
}

/* The kernel would take the file's instruction for what is there. Its own probes do no harm. */
static bool has_original_code(const struct plan *plan, int32_t tid, uint64_t base)
{
	for (size_t i = 0; i < plan->count; i++) {
		uint64_t end = plan->items[i].address + 1;
		uint64_t start = end - LONGEST_PATCH;
		uint8_t original[LONGEST_PATCH];
		uint8_t present[LONGEST_PATCH];

		while (!plan_file_offset(plan, start, PF_X) && start + 1 != end)
			start++;
		if (!remote_file_read(plan->file, start, original, end - start) ||
		    remote_read(tid, base + start, present, end - start) != end - start)
			continue;
		for (size_t j = 0; j < end - start; j++) {
			if (present[j] != original[j] && present[j] != BREAKPOINT)
				return false;
		}
	}
	return true;
}

static void take_module(unsigned int index, struct process *process,
			const struct remote_module *module, int32_t tid)
{
	struct file_plan *plan = plan_for(index, process, module);
	struct settling *settling;
	char *text;

	if (plan->failure)
		return fail(index, process, plan->failure);
	if (!plan->plan.count)
		return;
	if (!has_original_code(&plan->plan, tid, module->base)) {
		text = xformat(
			"has had code of %s rewritten, as by another recording, so it gets no "
			"uprobes there",
			module->path);
		emit_notice(process, text);
		return free(text);
	}
	settling = xcalloc(1, sizeof(*settling));
	*settling = (struct settling){ sessions[index].settlings, plan, .pid = process->pid };
	sessions[index].settlings = settling;
}

static void take_new_modules(struct process *process, unsigned int index)
{
	uint64_t *serial = &process->uprobe_serials[index];
	const struct remote_module *module;
	int32_t tid = 0;

	FOR_EACH_THREAD(thread, process)
		tid = thread->tid;
	while (tid && process->space && (module = remote_module_after(process->space, *serial))) {
		*serial = module->serial;
		if (module->file && module->file->fd >= 0 &&
		    module->file->header.e_machine == EM_X86_64)
			take_module(index, process, module, tid);
	}
}

static int open_on(const struct uprobe_session *session, const struct plan *plan,
		   const struct thread *thread)
{
	bool follows_children = thread->process->reach.with_children >> plan->session & 1;
	int error = 0;

	for (struct batch *batch = session->batches; batch && !error; batch = batch->next)
		error = batch->plan == plan ? opening_add(batch, thread->tid, follows_children) : 0;
	return error == ESRCH ? 0 : error;
}

/* Returns whether some thread lacked the events. */
static bool settle(unsigned int index, struct settling *settling)
{
	struct process *process = process_find(settling->pid);
	bool has_opened = false;
	int error = 0;
	char *text;

	if (!process)
		return false;
	FOR_EACH_THREAD(thread, process) {
		if (error || map_find(&settling->opened, thread->tid))
			continue;
		map_get(&settling->opened, thread->tid);
		error = open_on(&sessions[index], &settling->plan->plan, thread);
		has_opened = true;
	}
	if (!error)
		return has_opened;
	text = xformat("cannot have uprobes in all of its threads: %s; %s", strerror(error),
		       error == EMFILE ? "raise ulimit -Hn" :
					 "start the program with `lttctf record` instead");
	fail(index, process, text);
	free(text);
	settling->pid = 0;
	return false;
}

static void settle_all(unsigned int index, bool gives_up)
{
	for (struct settling **link = &sessions[index].settlings, *settling; (settling = *link);) {
		bool is_last = gives_up || (settling->until_ns && probe_now() > settling->until_ns);

		for (int round = 0; !gives_up && round < MAX_ROUNDS && settle(index, settling);
		     round++)
			perf_catch_up();
		settling->until_ns = settling->until_ns ?: probe_now() + SETTLING_NS;
		if (!is_last) {
			link = &settling->next;
			continue;
		}
		*link = settling->next;
		map_free(&settling->opened);
		free(settling);
	}
}

static void end_session(unsigned int index)
{
	struct uprobe_session *session = &sessions[index];

	settle_all(index, true);
	openings_close_all(session->batches);
	for (struct process *process = all_processes; process; process = process->next) {
		process->uprobe_serials[index] = 0;
		FOR_EACH_THREAD(thread, process)
			hit_forget_spans(thread, 1U << index);
	}
	for (struct file_plan *plan; (plan = session->plans);) {
		session->plans = plan->next;
		remote_file_release(plan->plan.file);
		pairs_free(&plan->plan.notices);
		free(plan->plan.items);
		free(plan->failure);
		free(plan);
	}
	pairs_free(&session->request);
	map_free(&session->matched);
	*session = (struct uprobe_session){ 0 };
}

static void follow(unsigned int index)
{
	FOR_EACH_PROCESS(process) {
		if ((process->sessions & process->reach.sessions) >> index & 1)
			take_new_modules(process, index);
	}
	settle_all(index, false);
}

static uint64_t poll_sessions(bool is_flush)
{
	static uint64_t tidying_ns;
	bool tidies = probe_now() >= tidying_ns;
	bool is_any_on = false;

	(void)is_flush;
	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		if (sessions[i].id && sessions[i].id != rules_session(i)->id)
			end_session(i);
		if (!sessions[i].id)
			continue;
		is_any_on = true;
		follow(i);
		for (struct batch *batch = sessions[i].batches; tidies && batch;
		     batch = batch->next)
			openings_close_ended(batch);
	}
	if (!is_any_on)
		return UINT64_MAX;
	tidying_ns = tidies ? probe_now() + LTTCTF_NS_PER_SECOND : tidying_ns;
	FOR_EACH_PROCESS(process) {
		FOR_EACH_THREAD(thread, process)
			hit_check_open_spans(thread);
	}
	return PAUSE_NS;
}

static void tell_unmatched(const struct uprobe_session *session)
{
	FOR_EACH_PAIR(pair, &session->request) {
		if ((pair_is(pair, "function") ||
		     (pair_is(pair, "prototype") &&
		      !strstr(pair->value, LTTCTF_CALL_PLACE_SEPARATOR))) &&
		    pair->value[0] != '!' &&
		    !map_find(&session->matched, pair - session->request.items))
			emit_message(xformat(
				"--function \"%s\" matches no function so far; it may have been "
				"inlined, or its symbol stripped",
				pair->value));
	}
}

static void observe(unsigned int index, const struct pairs *request)
{
	struct uprobe_session *session = &sessions[index];
	const char *need;

	if (!rules_session(index)->uses_uprobes || session->id)
		return;
	need = perf_rings.count ? batches_init() : "perf events";
	if (need)
		return emit_refusal(
			xformat("lttctf-probe cannot set uprobes, which need %s", need));
	session->id = rules_session(index)->id;
	pairs_add_all(&session->request, request);
	follow(index);
	session->has_started = true;
	if (!session->error)
		return tell_unmatched(session);
	emit_refusal(session->error);
	end_session(index);
}

static void finish(void)
{
	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++)
		end_session(i);
	openings_finish();
}

const struct source uprobes_source = {
	.events = (struct event_type *const[]){ NULL },
	.poll = poll_sessions,
	.forget = hit_forget_thread,
	.observe = observe,
	.take_record = hit_handle,
	.add_lost = openings_add_lost,
	.finish = finish,
};
