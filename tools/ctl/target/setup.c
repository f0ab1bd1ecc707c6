#include "tools/ctl/target/setup.h"

#include "liblttctf/shared/call-table.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/interrupt.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/target/shim-state.h"
#include "tools/ctl/target/shim-settings.h"
#include "tools/protocol/mapped-rundir.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/track-list.h"

/* A chain of processes that each fork at once could otherwise be followed for ever. */
#define MAX_SEARCHES 16

char *setup_read_options(struct target_setup *setup, const struct pairs *options)
{
	char *error = NULL;

	setup->targets.no_follow = pairs_find(options, "no-follow");
	setup->is_despite_seccomp = pairs_find(options, ATTACH_SECCOMP_OPTION);
	FOR_EACH_PAIR(option, options) {
		if (!error && pair_is(option, "pid"))
			error = targets_parse(&setup->targets, option->value);
	}
	return error;
}

static struct attach_request request_for_target(const struct target_setup *setup,
						const struct target *target)
{
	return (struct attach_request){ target->pid, setup->shim,
					.is_despite_seccomp = setup->is_despite_seccomp };
}

static bool can_be_seen(enum attach_status status)
{
	return status == ATTACH_OK || status > ATTACH_NOT_PERMITTED;
}

/* A descendant that has ended meanwhile is not worth a message. */
static void refuse(const struct target_setup *setup, struct target *target,
		   const struct attach_result *result)
{
	bool is_seen = can_be_seen(result->status);

	target->was_refused = !target->search || target_is_alive(target);
	if (target->was_refused)
		say("%s", result->message);
	if (is_seen && setup->needs.tracepoints && target->reach == REACH_TRACEPOINTS)
		say("only the tracepoints of %s (pid %d) are recorded from inside it",
		    target->title, target->pid);
	else
		target->reach = is_seen ? REACH_OUTSIDE : REACH_NOTHING;
	target->should_attach = false;
}

/* The daemon of a command that was killed is about to remove its directory, so it is not joined. */
static char *lasting_rundir_of(const struct target_setup *setup, int32_t pid)
{
	char *own = rundir_serving(pid);
	struct wait wait = { 0 };

	/* It may be this command's own by now. */
	if (!own || strcmp(own, setup->rundir ?: "") == 0)
		return own;
	while (private_rundir_is_ending(own) && wait_for_daemon(&wait, 0))
		wait_pause(&wait);
	free(own);
	return rundir_serving(pid);
}

/* A runtime cannot move to another directory, and one session has one daemon. It takes `own`. */
static bool shares_rundir(struct target_setup *setup, const struct target *target, char *own,
			  const struct shim_state *state)
{
	bool is_shared = !own || !setup->rundir || strcmp(own, setup->rundir) == 0;

	/* The daemon will borrow the directory of another user, with that user's other programs. */
	setup->must_track |= !own && (state->has_runtime || state->has_shim);
	if (!is_shared)
		say("%s (pid %d) uses the runtime directory %s and not %s, so it needs a command of "
		    "its own",
		    target->title, target->pid, own, setup->rundir);
	if (setup->rundir)
		free(own);
	else
		setup->rundir = own;
	return is_shared;
}

static void check_inside(struct target_setup *setup, struct target *target,
			 const struct attach_result *result)
{
	char *own = lasting_rundir_of(setup, target->pid);
	struct shim_state state = shim_state_of(target->pid);

	target->was_refused = !shares_rundir(setup, target, own, &state);
	if (target->was_refused)
		return;
	if (state.has_runtime || state.stays)
		target->reach = REACH_TRACEPOINTS;
	target->should_attach = setup->needs.shim && (!state.stays || setup->needs.calls);
	if (target->should_attach && result->status != ATTACH_OK)
		refuse(setup, target, result);
	else if (setup->needs.shim && !target->should_attach)
		target->reach = REACH_ALL;
}

static void check(struct target_setup *setup, struct target *target)
{
	struct attach_request request = request_for_target(setup, target);
	struct attach_result result;

	target->reach = REACH_OUTSIDE;
	if (!can_be_seen(attach_check(&request, &result)))
		refuse(setup, target, &result);
	else if (needs_inside(&setup->needs))
		check_inside(setup, target, &result);
	attach_result_free(&result);
}

static bool is_inside(const struct target *target)
{
	return target->should_attach || target->reach >= REACH_TRACEPOINTS;
}

static bool has_any_to_trace(struct target_setup *setup)
{
	bool is_any_seen = false;
	bool is_any_inside = false;

	FOR_EACH_TARGET(target, &setup->targets) {
		is_any_seen |= target->reach != REACH_NOTHING;
		is_any_inside |= is_inside(target);
		target->is_left_out = !is_inside(target) &&
				      (!setup->needs.probe || target->reach == REACH_NOTHING);
	}
	setup->was_refused = is_any_seen && needs_inside(&setup->needs) && !is_any_inside &&
			     !setup->needs.uprobes;
	return is_any_seen && !setup->was_refused;
}

bool setup_check(struct target_setup *setup)
{
	if (setup->needs.shim && !(setup->shim = locate_shim()))
		return false;
	FOR_EACH_TARGET(target, &setup->targets)
		check(setup, target);
	/* The descendants of one that cannot even be seen, such as init, are not what was meant. */
	FOR_EACH_TARGET(target, &setup->targets)
		target->has_ended |= target->reach == REACH_NOTHING;
	targets_add_descendants(&setup->targets);
	FOR_EACH_TARGET(target, &setup->targets) {
		if (target->search)
			check(setup, target);
	}
	setup->must_track |= setup->rundir != NULL;
	if (has_any_to_trace(setup))
		return true;
	if (setup->was_refused && !setup->needs.shim)
		say("%s (pid %d) has no tracepoints that can be reached, and no pattern is for libc "
		    "calls; `lttctf list --pid %d` shows what it can give",
		    setup->targets.items->title, setup->targets.items->pid,
		    setup->targets.items->pid);
	return false;
}

/* Entries beyond the limit are left to the rule of an ancestor, which covers a plain fork(). */
static void add_tracking_from(const struct target_setup *setup, size_t first,
			      struct pairs *settings)
{
	const struct targets *targets = &setup->targets;

	for (size_t i = first; setup->must_track && i < targets->count; i++) {
		if (i == MAX_TRACK_ENTRIES - 1)
			say("a session can track %zu processes; of the rest it traces only those "
			    "that they have forked",
			    i);
		else if (i < MAX_TRACK_ENTRIES && targets->items[i].reach != REACH_NOTHING)
			pairs_add_number(settings,
					 targets->no_follow ? "track-pid" : "track-family",
					 targets->items[i].pid);
	}
}

void setup_add_tracking(const struct target_setup *setup, struct pairs *settings)
{
	add_tracking_from(setup, 0, settings);
}

static bool ask(struct connection *daemon, struct pairs request)
{
	struct pairs reply = { 0 };
	bool has_result = connection_ask(daemon, request, &reply);

	pairs_free(&reply);
	return has_result;
}

static void track_from(const struct target_setup *setup, size_t first, struct connection *daemon)
{
	struct pairs settings = { 0 };

	add_tracking_from(setup, first, &settings);
	if (settings.count && daemon->session) {
		struct pairs request = request_for("change", daemon->session);

		request_add_settings(&request, &settings);
		ask(daemon, request);
	}
	pairs_free(&settings);
}

static void attach(struct target_setup *setup, struct target *target, struct connection *daemon,
		   const char *rundir)
{
	struct attach_request request = request_for_target(setup, target);
	char *settings = shim_settings_make(
		&(struct shim_settings){ target->pid, rundir, setup->shim, daemon,
					 setup->targets.no_follow, setup->needs.calls });
	struct attach_result result;

	request.settings = settings;
	if (attach_process(&request, &result) == ATTACH_OK)
		target->reach = REACH_ALL;
	else
		refuse(setup, target, &result);
	attach_result_free(&result);
	free(settings);
}

/* The daemon gives a process of another user or container a runtime directory that it can use. */
static void admit_and_attach(struct target_setup *setup, struct target *target,
			     struct connection *daemon)
{
	struct pairs request = request_for("admit", daemon->session);
	struct pairs reply = { 0 };

	pairs_add_number(&request, "pid", target->pid);
	if (setup->needs.calls)
		pairs_add(&request, "calls", LTTCTF_CALLS_NAME);
	if (!connection_ask(daemon, request, &reply)) {
		target->reach = REACH_OUTSIDE;
		target->was_refused = true;
	} else if (target->should_attach) {
		attach(setup, target, daemon, pairs_find(&reply, "rundir"));
	}
	pairs_free(&reply);
}

/* It is, if its parent had the shim before the last search that did not find it. */
static bool is_born_with_shim(const struct targets *targets, const struct target *target)
{
	const struct target *parent = targets_find(targets, target->parent_pid);

	return parent && parent->reach == REACH_ALL &&
	       (parent->is_born_traced || (parent->search ?: 1) + 1 < target->search);
}

/* Returns whether some have no parent that was traced from their birth. */
static bool check_new_descendants(struct target_setup *setup)
{
	struct targets *targets = &setup->targets;
	size_t first = targets->count;
	bool has_work = false;

	targets_add_descendants(targets);
	for (size_t i = first; i < targets->count; i++) {
		struct target *target = &targets->items[i];

		target->is_born_traced = is_born_with_shim(targets, target);
		if (target->is_born_traced)
			target->reach = REACH_ALL;
		else
			check(setup, target);
		has_work |= !target->is_born_traced && is_inside(target);
	}
	return has_work;
}

/* A process may fork just before it is attached, so the search is repeated afterwards. */
static void start_inside(struct target_setup *setup, struct connection *daemon)
{
	struct targets *targets = &setup->targets;
	bool has_work = true;

	for (size_t next = 0; has_work && targets->searches < MAX_SEARCHES;) {
		bool was_tracking = setup->must_track;

		for (; next < targets->count; next++) {
			struct target *target = &targets->items[next];

			if (interrupt_is_pending())
				target->was_refused |= target->should_attach;
			else if (is_inside(target) && !target->is_born_traced &&
				 (!target->search || target_is_alive(target)))
				admit_and_attach(setup, target, daemon);
			target->should_attach = false;
		}
		has_work = !interrupt_is_pending() && check_new_descendants(setup);
		track_from(setup, was_tracking ? next : 0, daemon);
	}
	FOR_EACH_TARGET(target, targets) {
		if (!target->should_attach)
			continue;
		say("%s (pid %d) is not attached, since new descendants keep coming; try again",
		    target->title, target->pid);
		target->should_attach = false;
		target->was_refused = true;
	}
}

static bool observe(const struct target_setup *setup, struct connection *daemon)
{
	struct pairs request = request_for("observe", daemon->session);
	const struct targets *targets = &setup->targets;

	FOR_EACH_TARGET(target, targets) {
		if (!target->search && !target->is_left_out)
			pairs_add_number(&request, "pid", target->pid);
	}
	if (targets->no_follow)
		pairs_add(&request, "no-follow", "yes");
	pairs_add_all(&request, &setup->functions);
	return ask(daemon, request);
}

/* The trace keeps it, so that each report says that it is partial. */
static void store_omission(const struct targets *targets, struct connection *daemon)
{
	const struct target *first = NULL;
	struct pairs request;
	size_t count = 0;

	FOR_EACH_TARGET(target, targets) {
		if (target->was_refused && !count++)
			first = target;
	}
	if (!first || !daemon->session)
		return;
	request = request_for("omit", daemon->session);
	pairs_adopt(&request, "text",
		    xformat("%s (pid %d%s) could not be traced, or only in part",
			    *first->title ? first->title : "a process", first->pid,
			    count > 1 ? " and others" : ""));
	ask(daemon, request);
}

bool setup_start(struct target_setup *setup, struct connection *daemon)
{
	if (!setup->rundir)
		setup->rundir = xstrdup(daemon->rundir);
	/* The probe goes first, since reports explain a call's time by what it saw. */
	if (setup->needs.probe && !observe(setup, daemon))
		return false;
	if (needs_inside(&setup->needs))
		start_inside(setup, daemon);
	store_omission(&setup->targets, daemon);
	return has_any_to_trace(setup);
}

void setup_free(struct target_setup *setup)
{
	targets_free(&setup->targets);
	pairs_free(&setup->functions);
	free(setup->shim);
	free(setup->rundir);
}
