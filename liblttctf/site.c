#include "liblttctf/site.h"

#include "liblttctf/descriptor.h"
#include "liblttctf/host.h"
#include "liblttctf/process.h"
#include "liblttctf/registry.h"
#include "liblttctf/rules.h"

/* What sites watch in a process that has no control file. */
static const uint64_t unchanging_generation = LTTCTF_FIRST_GENERATION;

static bool is_registered(const struct lttctf_site *site)
{
	/* Pairs with the release in lttctf_site_register(). */
	return __atomic_load_n(&site->runtime_data[LTTCTF_SITE_HEAD], __ATOMIC_ACQUIRE) != 0;
}

bool lttctf_site_register(struct lttctf_site *site)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(site);
	uint64_t *data = site->runtime_data;
	struct lttctf_event_layout layout;
	uint64_t size;
	uint64_t id;

	if (is_registered(site))
		return true;
	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
		return false;
	id = lttctf_registry_add(lttctf_process.file, descriptor);
	if (!id)
		return false;
	size = sizeof(struct lttctf_event_record) + layout.slot_count * sizeof(uint64_t);
	__atomic_store_n(&data[LTTCTF_SITE_STRING_SLOTS], layout.string_slots, __ATOMIC_RELAXED);
	__atomic_store_n(&data[LTTCTF_SITE_LIST_SLOTS], layout.list_slots, __ATOMIC_RELAXED);
	/* Pairs with the acquire in is_registered(). */
	__atomic_store_n(&data[LTTCTF_SITE_HEAD], id << 32 | size, __ATOMIC_RELEASE);
	return true;
}

static uint64_t flags_of(struct lttctf_site *site)
{
	struct lttctf_lock_guard guard;

	if (!is_registered(site) && lttctf_process_lock(&guard)) {
		lttctf_site_register(site);
		lttctf_unlock(&guard);
	}
	if (!is_registered(site))
		return LTTCTF_STATE_UNREGISTERED;
	if (lttctf_site_datum(site, LTTCTF_SITE_STRING_SLOTS) ||
	    lttctf_site_datum(site, LTTCTF_SITE_LIST_SLOTS))
		return LTTCTF_STATE_VARIES_IN_SIZE;
	return 0;
}

static int match(struct lttctf_site *site)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(site);
	const void *generation = &unchanging_generation;
	uint64_t state = unchanging_generation;

	if (!lttctf_process_start())
		return 0;
	if (lttctf_process.control) {
		generation = &lttctf_process.control->header.generation;
		state = lttctf_rules_match(lttctf_process.control, descriptor);
	}
	if ((state & LTTCTF_STATE_SESSIONS) && descriptor->role != LTTCTF_ROLE_QUERY)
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
