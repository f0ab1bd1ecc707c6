#include "liblttctf/rules.h"

#include <string.h>

#include "liblttctf/descriptor.h"
#include "liblttctf/glob.h"
#include "liblttctf/site.h"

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

	if (rule->group != LTTCTF_GROUP_NONE && rule->group != event->group)
		return false;
	return lttctf_glob_match(glob, rule->glob_length, name, length) ||
	       (suffix && suffix < length &&
		lttctf_glob_match(glob, rule->glob_length, name, length - suffix));
}

/* A span's end would only repeat the stack of its beginning. */
static uint32_t stacks_flag(const struct lttctf_rule *rule, const struct lttctf_descriptor *event)
{
	if (!rule->wants_stacks || event->role == LTTCTF_ROLE_SPAN_END)
		return 0;
	return LTTCTF_STATE_STACKS(rule->session);
}

static uint32_t clock_flag(const struct lttctf_bank *bank, uint32_t sessions)
{
	for (; sessions; sessions &= sessions - 1) {
		if (bank->sessions[__builtin_ctz(sessions)].clock != LTTCTF_CLOCK_CYCLES)
			return LTTCTF_STATE_MONOTONIC;
	}
	return 0;
}

/* The bank may be rewritten meanwhile, so each size is read once and checked. */
static uint32_t match_bank(const struct lttctf_bank *bank, const struct lttctf_descriptor *event)
{
	size_t bytes = __atomic_load_n(&bank->rule_bytes, __ATOMIC_RELAXED);
	uint32_t state = 0;
	struct lttctf_rule rule;

	if (bytes > sizeof(bank->rules))
		return 0;
	for (size_t offset = 0; offset + sizeof(rule) <= bytes; offset += rule.size) {
		const char *glob = (const char *)bank->rules + offset + sizeof(rule);

		memcpy(&rule, bank->rules + offset, sizeof(rule));
		atomic_signal_fence(memory_order_seq_cst);
		if (rule.size < sizeof(rule) + rule.glob_length || rule.size > bytes - offset ||
		    rule.session >= LTTCTF_MAX_SESSIONS)
			break;
		if (!lttctf_rule_matches(&rule, glob, event))
			continue;
		state &= ~(1U << rule.session | LTTCTF_STATE_STACKS(rule.session));
		if (rule.action == LTTCTF_RULE_INCLUDE)
			state |= 1U << rule.session | stacks_flag(&rule, event);
	}
	return state | clock_flag(bank, state & LTTCTF_STATE_SESSIONS);
}

uint64_t lttctf_rules_match(const struct lttctf_control *control,
			    const struct lttctf_descriptor *event)
{
	uint64_t generation;
	uint32_t state;

	do {
		const struct lttctf_bank *bank = begin_reading(control, &generation);

		state = bank ? match_bank(bank, event) : 0;
	} while (!stayed_current(control, generation));
	return generation | state;
}

static bool is_sound(const struct lttctf_session_settings *settings)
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
	if (!is_sound(settings))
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
