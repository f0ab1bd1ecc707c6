#include "tools/attach/search.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/frame.h"
#include "tools/attach/moment.h"
#include "tools/attach/outcome.h"
#include "tools/attach/payload.h"
#include "tools/attach/place.h"
#include "tools/attach/refusals.h"
#include "tools/attach/waits.h"

#define NS_PER_MS UINT64_C(1000000)
/* If no thread has run for so long, none is going to. */
#define STANDSTILL_NS (50 * NS_PER_MS)
#define REFRESH_NS (20 * NS_PER_MS)
#define FIRST_NAP_US 100
#define LONGEST_NAP_US 1000

struct candidate {
	struct task task;
	struct system_call call;
	bool is_asleep;
	int rank;
	enum moment moment; /* what it was last found in */
	bool is_rejected; /* and has not run since */
};

struct search {
	const struct attach_request *request;
	struct attach_result *result;
	struct tracee *tracee;
	uint64_t deadline_ns;
	pid_t parent;
	struct glibc glibc;
	struct judge judge;
	struct shim_file shim;
	struct payload payload;
	struct candidate *candidates;
	size_t count;
	uint64_t moved_ns; /* when some thread was last seen to run */
	bool is_done;
};

#define FINISH(search, ...) \
	((search)->is_done = true, refuse((search)->request, (search)->result, __VA_ARGS__))

static bool is_over(const struct search *search)
{
	return lttctf_monotonic_ns() > search->deadline_ns || getppid() != search->parent;
}

static int by_tid(const void *left, const void *right)
{
	return ((const struct candidate *)left)->task.tid -
	       ((const struct candidate *)right)->task.tid;
}

static int by_rank(const void *left, const void *right)
{
	return ((const struct candidate *)left)->rank - ((const struct candidate *)right)->rank ?:
		       by_tid(left, right);
}

static void look_at(struct search *search, struct candidate *candidate)
{
	const struct task *task = &candidate->task;
	const struct candidate *before = NULL;

	if (search->count)
		before = bsearch(candidate, search->candidates, search->count, sizeof(*before),
				 by_tid);
	candidate->is_asleep = task->state == 'S' && task_read_call(task->tid, &candidate->call);
	candidate->moment = before ? before->moment : MOMENT_SAFE;
	if (before && before->is_asleep && candidate->is_asleep &&
	    before->task.sleeps == task->sleeps)
		candidate->is_rejected = before->is_rejected;
	else
		search->moved_ns = lttctf_monotonic_ns();
	/* Signals for the process go to the first thread, unless that blocks them. */
	candidate->rank =
		2 * (int)(candidate->is_asleep ? wait_of(task->tid, &candidate->call).kind :
						 WAIT_NONE) +
		(task->tid == task->pid);
}

static void list_candidates(struct search *search)
{
	size_t task_count, count = 0;
	struct task *tasks = tasks_read(search->tracee->pid, &task_count);
	struct candidate *candidates = xcalloc(task_count + 1, sizeof(*candidates));

	if (search->count)
		qsort(search->candidates, search->count, sizeof(*candidates), by_tid);
	for (size_t i = 0; i < task_count; i++) {
		if (tasks[i].is_kernels)
			continue;
		candidates[count].task = tasks[i];
		look_at(search, &candidates[count++]);
	}
	qsort(candidates, count, sizeof(*candidates), by_rank);
	free(tasks);
	free(search->candidates);
	search->candidates = candidates;
	search->count = count;
}

static bool is_awake(const struct search *search, int32_t own_tid)
{
	for (size_t i = 0; i < search->count; i++) {
		if (search->candidates[i].task.own_tid == own_tid)
			return !search->candidates[i].is_asleep;
	}
	return false;
}

/*
 * Whoever called dlopen() now would have to wait as long as the holder sleeps. A child that was
 * forked during another thread's dl_iterate_phdr() has no holder left, and would wait for ever.
 */
static bool is_loader_stuck(struct search *search)
{
	int32_t holders[LOADER_LOCK_COUNT];
	size_t count = glibc_loader_holders(search->tracee, &search->glibc, holders);

	while (count && is_awake(search, holders[count - 1]))
		count--;
	for (size_t i = 0; count && i < search->count; i++) {
		if (!search->candidates[i].is_rejected)
			search->candidates[i].moment = MOMENT_IN_LOADER;
	}
	return count;
}

static void take_report(struct search *search, struct candidate *candidate, uint64_t start_ns)
{
	uint64_t deadline_ns = start_ns + LOAD_PATIENCE_MS * NS_PER_MS;
	struct payload *payload = &search->payload;
	struct stub_report report;
	int error = -payload_await_report(payload, search->tracee, deadline_ns, &report);

	search->result->pause_ns = lttctf_monotonic_ns() - start_ns;
	if (error == ESTALE) {
		FINISH(search, ATTACH_GONE, "ended while it was loading the shim");
	} else if (error) {
		FINISH(search, ATTACH_FAILED,
		       "has not finished loading the shim after %d s; its thread %d resumes when it has",
		       LOAD_PATIENCE_MS / 1000, candidate->task.tid);
	} else if (report.step == STEP_LOCK) {
		candidate->moment = MOMENT_IN_LOADER;
	} else if (report.step == STEP_DLOPEN && !report.result &&
		   payload->path == search->shim.path &&
		   !shim_file_memfd_obstacle(&search->shim, search->tracee->tid)) {
		/* Something that we cannot see, such as AppArmor, keeps it from the file. */
		payload->path = NULL;
	} else {
		search->is_done = true;
		outcome_explain(search->request, &report, search->result);
	}
}

/* Returns 0 if the thread has been given the payload, or a negative errno value. */
static int send_to_stub(struct search *search, struct candidate *candidate, struct pause *pause)
{
	struct frame frame;
	size_t room = frame_read(&frame, pause);

	if (!room || is_over(search))
		return -EAGAIN;
	candidate->moment = moment_of_paused(&search->judge, pause, room);
	if (!candidate->moment &&
	    !frame_enter_stub(&frame, pause, search->tracee, search->judge.place,
			      payload_area_size(&search->payload)))
		candidate->moment = MOMENT_LOW_ON_STACK;
	if (!candidate->moment)
		return payload_deliver(&search->payload, pause, search->tracee,
				       search->judge.place);
	/* It sleeps once in the stop, and once more when it is back in its call. */
	candidate->is_rejected = pause->was_waiting;
	candidate->task.sleeps = pause->task.sleeps + 1;
	return -EAGAIN;
}

static void try_candidate(struct search *search, struct candidate *candidate)
{
	const struct task *task = &candidate->task;
	struct pause pause;
	int error;

	/* A stop would reach it only at the end of its call, and may cut that short. */
	if (!candidate->is_asleep && !strchr("RS", task->state))
		candidate->moment = MOMENT_IN_OTHER_CALL;
	if (candidate->is_rejected || (!candidate->is_asleep && task->state != 'R'))
		return;
	if (candidate->is_asleep) {
		candidate->moment = moment_of_sleeper(&search->judge, task, &candidate->call);
		candidate->is_rejected = candidate->moment;
		if (candidate->is_rejected)
			return;
	}
	error = -pause_begin(&pause, search->tracee, search->judge.place, task,
			     candidate->is_asleep ? &candidate->call : NULL, false);
	if (error == EPERM) {
		struct task now;

		/* A thread that is ending gives the same error. */
		if (task_read(task->tid, &now) && !strchr("ZX", now.state))
			FINISH(search, ATTACH_NO_PTRACE,
			       "cannot be paused, since ptrace is not permitted; look for a tracer in "
			       "another pid namespace, or for a rule of AppArmor or SELinux");
		return;
	}
	if (!error)
		error = -send_to_stub(search, candidate, &pause);
	pause_end(&pause);
	if (!error)
		take_report(search, candidate, pause.start_ns);
	else if (error == ESTALE)
		FINISH(search, ATTACH_GONE, "keeps executing other programs; try again");
	else if (error != EAGAIN)
		FINISH(search, ATTACH_FAILED, "could not map memory to load the shim: %s",
		       strerror(error));
}

static void give_up(struct search *search, bool is_still)
{
	struct buffer reasons = { 0 };

	for (enum moment moment = MOMENT_SAFE + 1; moment < MOMENT_COUNT; moment++) {
		size_t count = 0;
		char *reason;

		for (size_t i = 0; i < search->count; i++)
			count += search->candidates[i].moment == moment;
		if (!count)
			continue;
		reason =
			xformat("%s%zu %s", reasons.size ? ", " : ": ", count, moment_text(moment));
		buffer_add_text(&reasons, reason);
		free(reason);
	}
	buffer_add_byte(&reasons, '\0');
	FINISH(search, ATTACH_NO_SAFE_MOMENT,
	       "has no thread that can safely load the shim%s; %s`lttctf report threads -p %d` shows "
	       "where they are",
	       reasons.data,
	       is_still ? "none is running, so try again when one has moved on; " :
			  "try again, or ",
	       search->tracee->pid);
	free(reasons.data);
}

static void run_rounds(struct search *search)
{
	uint64_t refreshed_ns;

	tracee_find_allocators(search->tracee);
	refreshed_ns = lttctf_monotonic_ns();
	for (unsigned int nap_us = FIRST_NAP_US; !search->is_done;) {
		uint64_t start_ns = lttctf_monotonic_ns();
		bool can_load;
		char byte;

		if (start_ns - refreshed_ns > REFRESH_NS) {
			tracee_refresh(search->tracee);
			tracee_find_allocators(search->tracee);
			refreshed_ns = lttctf_monotonic_ns();
		}
		list_candidates(search);
		if (!search->count || !search->tracee->libc ||
		    !tracee_read(search->tracee, search->judge.place.start, &byte, 1)) {
			FINISH(search, ATTACH_GONE, "has ended");
			return;
		}
		can_load = !is_loader_stuck(search);
		for (size_t i = 0; can_load && !search->is_done && i < search->count; i++)
			try_candidate(search, &search->candidates[i]);
		if (search->is_done)
			return;
		if (is_over(search) || start_ns > search->moved_ns + STANDSTILL_NS) {
			give_up(search, start_ns > search->moved_ns + STANDSTILL_NS);
			return;
		}
		usleep(nap_us);
		nap_us += nap_us < LONGEST_NAP_US ? 5 : 0;
	}
}

static enum attach_status prepare(struct search *search)
{
	const struct tracee *tracee = search->tracee;
	const char *problem = glibc_find(tracee, &search->glibc);
	int error;

	if (problem)
		return FINISH(search, ATTACH_UNSUPPORTED,
			      "has a glibc in which lttctf cannot find %s; " WORKS_FROM_OUTSIDE,
			      problem);
	search->judge = (struct judge){ tracee, &search->glibc, place_find(tracee) };
	if (!search->judge.place.size)
		return FINISH(search, ATTACH_UNSUPPORTED,
			      "has no room after its code for what loads the shim; start it under "
			      "`lttctf run`");
	search->payload = (struct payload){ .glibc = &search->glibc,
					    .settings = search->request->settings ?: "",
					    .path = SHIM_NAME,
					    .image = &search->shim.image };
	if (tracee->shim)
		return ATTACH_OK;
	error = -shim_file_open(&search->shim, search->request->shim);
	if (error)
		return FINISH(search, ATTACH_FAILED, "cannot be given the shim: %s",
			      strerror(error));
	search->payload.path = search->shim.path;
	if (shim_file_is_visible(&search->shim, tracee->tid, search->result->uid))
		return ATTACH_OK;
	search->payload.path = NULL;
	problem = shim_file_memfd_obstacle(&search->shim, tracee->tid);
	if (problem)
		return FINISH(
			search, ATTACH_UNSUPPORTED,
			"cannot read the shim, %s, and cannot be given a copy, since %s; make "
			"that file readable to it",
			search->shim.path, problem);
	return ATTACH_OK;
}

enum attach_status search_and_load(const struct attach_request *request, struct tracee *tracee,
				   uint64_t deadline_ns, pid_t parent, struct attach_result *result)
{
	struct search search = { request, result, tracee, deadline_ns, .parent = parent };

	if (prepare(&search) == ATTACH_OK)
		run_rounds(&search);
	shim_file_close(&search.shim);
	free(search.candidates);
	return result->status;
}
