#include "liblttctf/shared/rules.h"

#include <string.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/glob.h"
#include "liblttctf/shared/site-state.h"

static const struct lttctf_bank *begin_reading(const struct lttctf_control *control,
					       uint64_t *generation)
{
	/* Pairs with the release in control_file_publish(). */
	*generation = atomic_load_explicit(&control->header.generation, memory_order_acquire);
	if (*generation == LTTCTF_FIRST_GENERATION)
		return NULL;
	return &control->banks[lttctf_bank_index(*generation)];
}

static bool stayed_current(const struct lttctf_control *control, uint64_t generation)
{
	/* Pairs with the fence in control_file_publish(), made before it rewrites a bank. */
	atomic_thread_fence(memory_order_acquire);
	return atomic_load_explicit(&control->header.generation, memory_order_relaxed) ==
	       generation;
}

struct lttctf_walk lttctf_walk_begin(const struct lttctf_control *control)
{
	struct lttctf_walk walk = { .control = control };

	walk.bank = begin_reading(control, &walk.generation);
	if (walk.bank)
		walk.bytes = __atomic_load_n(&walk.bank->rule_bytes, __ATOMIC_RELAXED);
	if (walk.bytes > LTTCTF_RULE_BYTES)
		walk.bytes = 0;
	return walk;
}

/* The bank may be rewritten meanwhile, so each size is read once and checked. */
bool lttctf_walk_next(struct lttctf_walk *walk)
{
	struct lttctf_rule *rule = &walk->rule;

	if (walk->next + sizeof(*rule) > walk->bytes)
		return false;
	memcpy(rule, walk->bank->rules + walk->next, sizeof(*rule));
	atomic_signal_fence(memory_order_seq_cst);
	if (rule->size < sizeof(*rule) + rule->glob_length + rule->filter_length ||
	    rule->size > walk->bytes - walk->next || rule->session >= LTTCTF_MAX_SESSIONS)
		return false;
	walk->glob = (const char *)walk->bank->rules + walk->next + sizeof(*rule);
	walk->next += rule->size;
	return true;
}

bool lttctf_walk_end(const struct lttctf_walk *walk)
{
	return stayed_current(walk->control, walk->generation);
}

static size_t span_suffix_length(const struct lttctf_descriptor *event)
{
	if (event->role == LTTCTF_ROLE_SPAN_BEGIN)
		return strlen("_begin");
	return event->role == LTTCTF_ROLE_SPAN_END ? strlen("_end") : 0;
}

bool lttctf_rule_matches(const struct lttctf_rule *rule, const char *glob,
			 const struct lttctf_descriptor *event)
{
	const char *name = lttctf_descriptor_name(event);
	size_t length = strnlen(name, event->size - sizeof(*event));
	size_t suffix = span_suffix_length(event);

	if (rule->action < LTTCTF_RULE_INCLUDE || rule->action > LTTCTF_RULE_TRIGGER ||
	    (rule->group != LTTCTF_GROUP_NONE && rule->group != event->group) ||
	    (rule->level_limit && event->level >= rule->level_limit))
		return false;
	return lttctf_glob_match(glob, rule->glob_length, name, length) ||
	       (suffix && suffix < length &&
		lttctf_glob_match(glob, rule->glob_length, name, length - suffix));
}

uint32_t lttctf_rule_grant(const struct lttctf_rule *rule, const struct lttctf_descriptor *event)
{
	/* A span's end would only repeat the stack of its beginning. */
	bool has_stack = rule->wants_stacks && event->role != LTTCTF_ROLE_SPAN_END;

	return 1U << rule->session | (has_stack ? LTTCTF_STATE_STACKS(rule->session) : 0);
}

static uint32_t flags_of_sessions(const struct lttctf_bank *bank, uint32_t sessions)
{
	uint32_t flags = 0;

	for (; sessions; sessions &= sessions - 1) {
		const struct lttctf_session_settings *settings =
			&bank->sessions[__builtin_ctz(sessions)];

		flags |= settings->clock != LTTCTF_CLOCK_CYCLES ? LTTCTF_STATE_MONOTONIC : 0;
		flags |= settings->records_cpu ? LTTCTF_STATE_NOTES_CPU : 0;
	}
	return flags;
}

static uint32_t track(uint32_t tracking, const struct lttctf_walk *walk,
		      struct lttctf_subject subject)
{
	const struct lttctf_rule *rule = &walk->rule;

	if ((rule->action != LTTCTF_RULE_TRACK && rule->action != LTTCTF_RULE_UNTRACK) ||
	    !(rule->pid ? rule->pid == subject.pid :
			  lttctf_glob_match(walk->glob, rule->glob_length, subject.program,
					    strlen(subject.program))))
		return tracking;
	return (tracking & ~(1U << rule->session)) | (uint32_t)(rule->action == LTTCTF_RULE_TRACK)
							     << rule->session;
}

uint32_t lttctf_rules_tracking(const struct lttctf_control *control, struct lttctf_subject subject)
{
	struct lttctf_walk walk;
	uint32_t tracking;

	do {
		tracking = LTTCTF_STATE_SESSIONS;
		for (walk = lttctf_walk_begin(control); lttctf_walk_next(&walk);)
			tracking = track(tracking, &walk, subject);
	} while (!lttctf_walk_end(&walk));
	return tracking;
}

struct match {
	uint32_t tracking;
	uint32_t with_rules;
	uint32_t granted;
	uint32_t conditional;
};

static void apply(struct match *match, const struct lttctf_walk *walk,
		  const struct lttctf_descriptor *event, struct lttctf_subject subject)
{
	const struct lttctf_rule *rule = &walk->rule;
	uint32_t session = 1U << rule->session;

	/* A forked child inherits the state, so being off must not rest on the pid alone. */
	if (rule->action != LTTCTF_RULE_UNTRACK || !rule->pid)
		match->tracking = track(match->tracking, walk, subject);
	if (rule->action > LTTCTF_RULE_TRIGGER || !(match->tracking & session))
		return;
	match->with_rules |= session;
	if (!lttctf_rule_matches(rule, walk->glob, event))
		return;
	if (rule->action == LTTCTF_RULE_EXCLUDE) {
		match->granted &= ~(session | LTTCTF_STATE_STACKS(rule->session));
		match->conditional &= ~session;
	} else {
		match->granted |= lttctf_rule_grant(rule, event);
		match->conditional |= lttctf_rule_is_conditional(rule) ? session : 0;
	}
}

uint64_t lttctf_rules_match(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event, struct lttctf_subject subject,
			    bool *is_observed)
{
	struct lttctf_walk walk;
	struct match match;
	uint32_t flags;

	do {
		match = (struct match){ .tracking = LTTCTF_STATE_SESSIONS };
		for (walk = lttctf_walk_begin(control); lttctf_walk_next(&walk);)
			apply(&match, &walk, event, subject);
		flags = walk.bank ? flags_of_sessions(walk.bank,
						      match.granted & LTTCTF_STATE_SESSIONS) :
				    0;
	} while (!lttctf_walk_end(&walk));
	*is_observed = match.with_rules;
	return walk.generation | match.granted | flags |
	       (match.conditional ? LTTCTF_STATE_CONDITIONAL : 0);
}

bool lttctf_session_is_sound(const struct lttctf_session_settings *settings)
{
	uint64_t size = settings->sub_buffer_size;

	return size >= LTTCTF_MIN_SUB_BUFFER_SIZE && size <= LTTCTF_MAX_SUB_BUFFER_SIZE &&
	       (size & (size - 1)) == 0 && settings->sub_buffer_count >= 2 &&
	       settings->stack_depth <= LTTCTF_MAX_STACK_DEPTH &&
	       size * settings->sub_buffer_count <= LTTCTF_MAX_BUFFER_SIZE;
}

uint64_t lttctf_rules_get_session(const struct lttctf_control *control, unsigned int session,
				  struct lttctf_session_settings *settings)
{
	uint64_t generation;

	do {
		const struct lttctf_bank *bank = begin_reading(control, &generation);

		*settings = bank ? bank->sessions[session] : (struct lttctf_session_settings){ 0 };
	} while (!stayed_current(control, generation));
	if (!lttctf_session_is_sound(settings))
		settings->id = 0;
	return generation;
}

bool lttctf_rules_has_sessions(const struct lttctf_control *control)
{
	uint64_t generation;
	const struct lttctf_bank *bank = begin_reading(control, &generation);

	for (int session = 0; bank && session < LTTCTF_MAX_SESSIONS; session++) {
		if (bank->sessions[session].id)
			return true;
	}
	return false;
}
