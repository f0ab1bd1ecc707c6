/* Brings a site up to date with the rules: lttctf_site_refresh(). */
#include "liblttctf/buffer/descriptor-table.h"
#include "liblttctf/filter/conditions.h"
#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/process/thread.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/site-state.h"

static uint64_t register_and_get_flags(struct lttctf_site *site)
{
	struct lttctf_lock_guard guard;

	if (!lttctf_site_is_registered(site) && lttctf_process_lock(&guard)) {
		lttctf_site_register(site, lttctf_process.file);
		lttctf_unlock(&guard);
	}
	if (!lttctf_site_is_registered(site))
		return LTTCTF_STATE_UNREGISTERED;
	if (lttctf_site_data(site, LTTCTF_SITE_STRING_SLOTS) ||
	    lttctf_site_data(site, LTTCTF_SITE_LIST_SLOTS))
		return LTTCTF_STATE_VARIES_IN_SIZE;
	return 0;
}

static int set_state(struct lttctf_site *site, const void *generation, uint64_t state)
{
	__atomic_store_n(&site->generation_offset, (uintptr_t)generation - (uintptr_t)site,
			 __ATOMIC_RELAXED);
	/* Pairs with the acquire in lttctf_site_state(). */
	__atomic_store_n(&site->state, state, __ATOMIC_RELEASE);
	return (state & LTTCTF_STATE_SESSIONS) != 0;
}

static int64_t get_id(uint8_t op)
{
	const struct lttctf_thread *thread = lttctf_thread_get();

	if (!thread)
		return -1;
	return op == LTTCTF_OP_PID ? thread->owner.pid : thread->owner.tid;
}

static const struct lttctf_filter_context filter_context = { get_id,
							     lttctf_process.settings.program };

/* Holds the lock, so that no thread can pair this state with the conditions of older rules. */
static bool add_conditions(struct lttctf_site *site, uint64_t state)
{
	const struct lttctf_control *control = lttctf_process.control;
	const struct lttctf_condition_set *set;
	struct lttctf_lock_guard guard;

	if ((state & LTTCTF_STATE_UNREGISTERED) || !lttctf_process_lock(&guard))
		return false;
	set = lttctf_conditions_make(control, state, lttctf_site_descriptor(site),
				     lttctf_site_data(site, LTTCTF_SITE_HEAD) >> 32,
				     &filter_context);
	if (set) {
		/* Pairs with the acquire in lttctf_conditions_of(). */
		__atomic_store_n(&site->runtime_data[LTTCTF_SITE_CONDITIONS], (uintptr_t)set,
				 __ATOMIC_RELEASE);
		set_state(site, &control->header.generation, state);
	}
	lttctf_unlock(&guard);
	return set != NULL;
}

static int match_rules(struct lttctf_site *site)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(site);
	const struct lttctf_control *control;
	bool has_rules;
	uint64_t state;

	if (!lttctf_process_start())
		return 0;
	control = lttctf_process.control;
	if (!control)
		return set_state(site, &lttctf_process.idle_generation, LTTCTF_FIRST_GENERATION);
	do {
		state = lttctf_rules_match(control, descriptor, lttctf_process_get_id(),
					   &has_rules);
		if (descriptor->role == LTTCTF_ROLE_QUERY)
			return set_state(site, &control->header.generation, state);
		/* Register an event that is off too, so the daemon can suggest its name. */
		if (state & LTTCTF_STATE_SESSIONS)
			state |= register_and_get_flags(site);
		else if (has_rules && lttctf_fork_page.epoch)
			register_and_get_flags(site);
		if (!(state & LTTCTF_STATE_CONDITIONAL))
			return set_state(site, &control->header.generation, state);
		if (add_conditions(site, state))
			return 1;
	} while (control->header.generation != LTTCTF_STATE_GENERATION(state));
	return set_state(site, &control->header.generation,
			 (state & ~(uint64_t)LTTCTF_STATE_CONDITIONAL) | LTTCTF_STATE_UNREGISTERED);
}

int lttctf_site_refresh(struct lttctf_site *site)
{
	const struct lttctf_primary_runtime *primary = lttctf_other_primary();

	if (primary)
		return primary->site_refresh(site);
	return &lttctf_shim_hooks ? lttctf_shim_hooks.refresh_site(site, match_rules) :
				    match_rules(site);
}
