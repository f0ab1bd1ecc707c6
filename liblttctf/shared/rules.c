#include "liblttctf/shared/rules.h"

#include <string.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/glob.h"
#include "liblttctf/shared/lineage.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/usdt-name.h"

static const struct lttctf_bank *begin_reading(const struct lttctf_control *control,
					       uint64_t *generation)
{
	/* Pairs with the release in control_file_publish(). */
	*generation = atomic_load_explicit(&control->header.generation, memory_order_acquire);
	if (*generation == LTTCTF_FIRST_GENERATION)
		return NULL;
	return &control->banks[lttctf_bank_index(*generation)];
}

static bool is_still_current(const struct lttctf_control *control, uint64_t generation)
{
	/* Pairs with the fence in control_file_publish(), made before it rewrites a bank. */
	atomic_thread_fence(memory_order_acquire);
	return atomic_load_explicit(&control->header.generation, memory_order_relaxed) ==
	       generation;
}

struct lttctf_rule_cursor lttctf_rules_begin(const struct lttctf_control *control)
{
	struct lttctf_rule_cursor cursor = { .control = control };

	cursor.bank = begin_reading(control, &cursor.generation);
	if (cursor.bank)
		cursor.bytes = __atomic_load_n(&cursor.bank->rule_bytes, __ATOMIC_RELAXED);
	if (cursor.bytes > LTTCTF_RULE_BYTES)
		cursor.bytes = 0;
	return cursor;
}

/* The bank may be rewritten meanwhile, so each size is read once and checked. */
bool lttctf_rules_next(struct lttctf_rule_cursor *cursor)
{
	struct lttctf_rule *rule = &cursor->rule;

	if (cursor->next + sizeof(*rule) > cursor->bytes)
		return false;
	memcpy(rule, cursor->bank->rules + cursor->next, sizeof(*rule));
	atomic_signal_fence(memory_order_seq_cst);
	if (rule->size < sizeof(*rule) + rule->glob_length + rule->filter_length ||
	    rule->size > cursor->bytes - cursor->next || rule->session >= LTTCTF_MAX_SESSIONS)
		return false;
	cursor->glob = (const char *)cursor->bank->rules + cursor->next + sizeof(*rule);
	cursor->next += rule->size;
	return true;
}

bool lttctf_rules_unchanged(const struct lttctf_rule_cursor *cursor)
{
	return is_still_current(cursor->control, cursor->generation);
}

/* A request's end has a site of its own, which follows the rules that name its beginning. */
static size_t length_for_stem(const struct lttctf_rule *rule, const char *glob,
			      const struct lttctf_descriptor *event)
{
	const size_t suffix = strlen("_begin");

	if (event->role == LTTCTF_ROLE_REQUEST_END && rule->glob_length > suffix &&
	    memcmp(glob + rule->glob_length - suffix, "_begin", suffix) == 0)
		return rule->glob_length - suffix;
	return rule->glob_length;
}

static bool names_provider(const struct lttctf_rule *rule, const char *glob, const char *name)
{
	size_t length = 0;

	while (length < rule->glob_length && name[length] == glob[length] && name[length] != ':')
		length++;
	return length < rule->glob_length && glob[length] == ':';
}

static bool matches_usdt(const struct lttctf_rule *rule, const char *glob, const char *name,
			 size_t length)
{
	size_t glob_length = lttctf_usdt_glob_length(glob, rule->glob_length);

	return (rule->action == LTTCTF_RULE_EXCLUDE || names_provider(rule, glob, name)) &&
	       (lttctf_glob_match(glob, glob_length, name, length) ||
		lttctf_glob_match(glob, glob_length, name,
				  lttctf_usdt_half_of(name, length).stem_length));
}

bool lttctf_rule_matches(const struct lttctf_rule *rule, const char *glob,
			 const struct lttctf_descriptor *event)
{
	const char *name = lttctf_descriptor_name(event);
	size_t length = strnlen(name, event->size - sizeof(*event));
	size_t suffix = strlen(lttctf_role_suffix(event->role));

	if (rule->action < LTTCTF_RULE_INCLUDE || rule->action > LTTCTF_RULE_TRIGGER ||
	    (rule->group != LTTCTF_GROUP_NONE && rule->group != event->group) ||
	    (rule->level_limit && event->level >= rule->level_limit))
		return false;
	if (event->group == LTTCTF_GROUP_USDT)
		return matches_usdt(rule, glob, name, length);
	if (lttctf_group_needs_naming(event->group) && rule->action != LTTCTF_RULE_EXCLUDE &&
	    !rule->group && !names_provider(rule, glob, name))
		return false;
	return lttctf_glob_match(glob, rule->glob_length, name, length) ||
	       (suffix && suffix < length &&
		lttctf_glob_match(glob, length_for_stem(rule, glob, event), name, length - suffix));
}

uint32_t lttctf_rule_state_bits(const struct lttctf_rule *rule,
				const struct lttctf_descriptor *event)
{
	/* A span's end would only repeat the stack of its beginning. */
	bool has_stack = rule->wants_stacks && !lttctf_role_ends(event->role);

	return 1U << rule->session | (has_stack ? LTTCTF_STATE_STACKS(rule->session) : 0);
}

static uint32_t flags_of_sessions(const struct lttctf_bank *bank, uint32_t sessions,
				  const struct lttctf_descriptor *event)
{
	bool ends_call = event->group && event->role == LTTCTF_ROLE_SPAN_END;
	bool all_sample = true;
	uint32_t flags = 0;

	for (; sessions; sessions &= sessions - 1) {
		const struct lttctf_session_settings *settings =
			&bank->sessions[__builtin_ctz(sessions)];

		flags |= settings->clock != LTTCTF_CLOCK_CYCLES ? LTTCTF_STATE_MONOTONIC : 0;
		flags |= settings->records_cpu ? LTTCTF_STATE_RECORDS_CPU : 0;
		flags |= settings->data_limit && ends_call ? LTTCTF_STATE_KEEPS_DATA : 0;
		if (settings->sample_bytes && event->group == LTTCTF_GROUP_MEMORY)
			flags |= LTTCTF_STATE_SOME_SAMPLE;
		else
			all_sample = false;
	}
	return flags | (flags && all_sample ? LTTCTF_STATE_ALL_SAMPLE : 0);
}

static uint32_t apply_tracking(uint32_t tracking, const struct lttctf_rule_cursor *cursor,
			       struct lttctf_process_id process)
{
	const struct lttctf_rule *rule = &cursor->rule;

	if (rule->action == LTTCTF_RULE_TRACK_DESCENDANTS && lttctf_lineage_has(rule->pid))
		return tracking | 1U << rule->session;
	if ((rule->action != LTTCTF_RULE_TRACK && rule->action != LTTCTF_RULE_UNTRACK) ||
	    !(rule->pid ? rule->pid == process.pid :
			  lttctf_glob_match(cursor->glob, rule->glob_length, process.program,
					    strlen(process.program))))
		return tracking;
	return (tracking & ~(1U << rule->session)) | (uint32_t)(rule->action == LTTCTF_RULE_TRACK)
							     << rule->session;
}

uint32_t lttctf_rules_tracking(const struct lttctf_control *control,
			       struct lttctf_process_id process)
{
	struct lttctf_rule_cursor cursor;
	uint32_t tracking;

	do {
		tracking = LTTCTF_STATE_SESSIONS;
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);)
			tracking = apply_tracking(tracking, &cursor, process);
	} while (!lttctf_rules_unchanged(&cursor));
	return tracking;
}

bool lttctf_rules_track_descendants(const struct lttctf_control *control)
{
	struct lttctf_rule_cursor cursor;

	do {
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);) {
			if (cursor.rule.action == LTTCTF_RULE_TRACK_DESCENDANTS)
				return true;
		}
	} while (!lttctf_rules_unchanged(&cursor));
	return false;
}

uint32_t lttctf_rules_ancestors(const struct lttctf_control *control,
				int32_t pids[LTTCTF_MAX_SESSIONS])
{
	struct lttctf_rule_cursor cursor;
	uint32_t sessions;

	do {
		sessions = 0;
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);) {
			if (cursor.rule.action != LTTCTF_RULE_TRACK_DESCENDANTS ||
			    !lttctf_lineage_has(cursor.rule.pid))
				continue;
			sessions |= 1U << cursor.rule.session;
			pids[cursor.rule.session] = cursor.rule.pid;
		}
	} while (!lttctf_rules_unchanged(&cursor));
	return sessions;
}

struct match {
	uint32_t tracking;
	uint32_t with_rules;
	uint32_t enabled;
	uint32_t conditional;
	bool is_from_outside;
};

static void apply_rule(struct match *match, const struct lttctf_rule_cursor *cursor,
		       const struct lttctf_descriptor *event, struct lttctf_process_id process)
{
	const struct lttctf_rule *rule = &cursor->rule;
	uint32_t session = 1U << rule->session;

	/* A forked child inherits the site's state, so a pid alone must not turn it off. */
	if (rule->action != LTTCTF_RULE_UNTRACK || !rule->pid)
		match->tracking = apply_tracking(match->tracking, cursor, process);
	if (rule->action > LTTCTF_RULE_TRIGGER || !(match->tracking & session))
		return;
	match->with_rules |= session;
	if (!lttctf_rule_matches(rule, cursor->glob, event) ||
	    (event->group == LTTCTF_GROUP_SYSCALLS && !match->is_from_outside &&
	     cursor->bank->sessions[rule->session].syscalls_by >= LTTCTF_SYSCALLS_BY_EBPF))
		return;
	if (rule->action == LTTCTF_RULE_EXCLUDE) {
		match->enabled &= ~(session | LTTCTF_STATE_STACKS(rule->session));
		match->conditional &= ~session;
	} else {
		match->enabled |= lttctf_rule_state_bits(rule, event);
		match->conditional |= lttctf_rule_is_conditional(rule) ? session : 0;
	}
}

static uint64_t match_rules(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event, struct lttctf_process_id process,
			    bool is_from_outside, bool *has_rules)
{
	struct lttctf_rule_cursor cursor;
	struct match match;
	uint32_t flags;

	do {
		match = (struct match){ .tracking = LTTCTF_STATE_SESSIONS,
					.is_from_outside = is_from_outside };
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);)
			apply_rule(&match, &cursor, event, process);
		flags = cursor.bank ?
				flags_of_sessions(cursor.bank,
						  match.enabled & LTTCTF_STATE_SESSIONS, event) :
				0;
	} while (!lttctf_rules_unchanged(&cursor));
	*has_rules = match.with_rules;
	return cursor.generation | match.enabled | flags |
	       (match.conditional ? LTTCTF_STATE_CONDITIONAL : 0);
}

uint64_t lttctf_rules_match(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event, struct lttctf_process_id process,
			    bool *has_rules)
{
	return match_rules(control, event, process, false, has_rules);
}

uint64_t lttctf_rules_match_from_outside(const struct lttctf_control *control,
					 const struct lttctf_descriptor *event,
					 struct lttctf_process_id process)
{
	return match_rules(control, event, process, true, &(bool){ false });
}

bool lttctf_session_is_valid(const struct lttctf_session_settings *settings)
{
	uint64_t size = settings->sub_buffer_size;

	return size >= LTTCTF_MIN_SUB_BUFFER_SIZE && size <= LTTCTF_MAX_SUB_BUFFER_SIZE &&
	       (size & (size - 1)) == 0 && settings->sub_buffer_count >= 2 &&
	       settings->stack_depth <= LTTCTF_MAX_STACK_DEPTH &&
	       settings->data_limit <= LTTCTF_MAX_DATA &&
	       settings->sample_bytes <= LTTCTF_MAX_SAMPLE_BYTES &&
	       size * settings->sub_buffer_count <= LTTCTF_MAX_BUFFER_SIZE;
}

uint64_t lttctf_rules_get_session(const struct lttctf_control *control, unsigned int session,
				  struct lttctf_session_settings *settings)
{
	uint64_t generation;

	do {
		const struct lttctf_bank *bank = begin_reading(control, &generation);

		*settings = bank ? bank->sessions[session] : (struct lttctf_session_settings){ 0 };
	} while (!is_still_current(control, generation));
	if (!lttctf_session_is_valid(settings))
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
