#include "liblttctf/site.h"

#include "liblttctf/descriptor.h"
#include "liblttctf/host.h"
#include "liblttctf/process.h"
#include "liblttctf/registry.h"
#include "liblttctf/rules.h"

/* What sites watch in a process that has no control file. */
static const uint64_t unchanging_generation = LTTCTF_FIRST_GENERATION;

static void register_site(struct lttctf_site *site)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(site);
	struct lttctf_event_layout layout;
	struct lttctf_lock_guard guard;
	uint64_t size;
	uint64_t id;

	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout) ||
	    !lttctf_process_lock(&guard))
		return;
	id = lttctf_registry_add(lttctf_process.file, descriptor);
	size = sizeof(struct lttctf_event_record) + layout.slot_count * sizeof(uint64_t);
	if (id) {
		__atomic_store_n(&site->runtime_data[LTTCTF_SITE_STRING_SLOTS], layout.string_slots,
				 __ATOMIC_RELAXED);
		/* Pairs with the acquire in is_registered(). */
		__atomic_store_n(&site->runtime_data[LTTCTF_SITE_HEAD], id << 32 | size,
				 __ATOMIC_RELEASE);
	}
	lttctf_unlock(&guard);
}

static bool is_registered(const struct lttctf_site *site)
{
	/* Pairs with the release in register_site(). */
	return __atomic_load_n(&site->runtime_data[LTTCTF_SITE_HEAD], __ATOMIC_ACQUIRE) != 0;
}

static uint64_t flags_of(struct lttctf_site *site)
{
	if (!is_registered(site))
		register_site(site);
	if (!is_registered(site))
		return LTTCTF_STATE_UNREGISTERED;
	return lttctf_site_datum(site, LTTCTF_SITE_STRING_SLOTS) ? LTTCTF_STATE_HAS_STRINGS : 0;
}

static int match(struct lttctf_site *site)
{
	const void *generation = &unchanging_generation;
	uint64_t state = unchanging_generation;

	if (!lttctf_process_start())
		return 0;
	if (lttctf_process.control) {
		generation = &lttctf_process.control->header.generation;
		state = lttctf_rules_match(lttctf_process.control, lttctf_site_descriptor(site));
	}
	if (state & LTTCTF_STATE_SESSIONS)
		state |= flags_of(site);
	__atomic_store_n(&site->generation_offset, (uintptr_t)generation - (uintptr_t)site,
			 __ATOMIC_RELAXED);
	/* Pairs with the acquire in lttctf_site_state(). */
	__atomic_store_n(&site->state, state, __ATOMIC_RELEASE);
	return (state & LTTCTF_STATE_SESSIONS) != 0;
}

int lttctf_site_refresh(struct lttctf_site *site)
{
	const struct lttctf_host *host = lttctf_other_host();

	return host ? host->site_refresh(site) : match(site);
}
