/* What the runtime keeps in a site. */
#ifndef LTTCTF_SHARED_SITE_STATE_H
#define LTTCTF_SHARED_SITE_STATE_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/layout.h"

/* The low half of a state that is on has a bit for each session, and the bits below. */
#define LTTCTF_STATE_SESSIONS ((1U << LTTCTF_MAX_SESSIONS) - 1)
#define LTTCTF_STATE_STACKS(session) (1U << (LTTCTF_MAX_SESSIONS + (session)))
#define LTTCTF_STATE_RULE_BITS ((1U << 2 * LTTCTF_MAX_SESSIONS) - 1) /* sessions and stacks */
#define LTTCTF_STATE_VARIES_IN_SIZE (1U << 16)
#define LTTCTF_STATE_MONOTONIC (1U << 17) /* some session does not use the cycle counter */
#define LTTCTF_STATE_UNREGISTERED (1U << 18) /* its events can only be counted as lost */
#define LTTCTF_STATE_RECORDS_CPU (1U << 19)
#define LTTCTF_STATE_CONDITIONAL (1U << 20) /* conditions decide which sessions get each event */
#define LTTCTF_STATE_KEEPS_DATA (1U << 21) /* it ends a call, and some session has --data */
/* It is of @memory, and some or all of its sessions have --sample-bytes. The second is the top bit.
 */
#define LTTCTF_STATE_SOME_SAMPLE (1U << 29)
#define LTTCTF_STATE_ALL_SAMPLE (1U << 30)

#define LTTCTF_STATE_GENERATION(state) ((state) & ~(LTTCTF_GENERATION_STEP - 1))

#define FOR_EACH_BIT(index, mask)                                           \
	for (unsigned int index##_rest = (mask), index;                     \
	     index##_rest && ((index) = __builtin_ctz(index##_rest), true); \
	     index##_rest &= index##_rest - 1)

/* Indexes of runtime_data. Each is set before a state that needs it. Only the conditions change. */
enum {
	LTTCTF_SITE_HEAD, /* the record's head, with the size that it has without strings */
	LTTCTF_SITE_STRING_SLOTS,
	LTTCTF_SITE_LIST_SLOTS,
	LTTCTF_SITE_CONDITIONS,
};

/* For a site that is made at run time, in zeroed memory. */
static inline void lttctf_site_init(struct lttctf_site *site, const void *descriptor)
{
	site->generation_offset = offsetof(struct lttctf_site, unbound);
	site->unbound = UINT64_MAX;
	site->descriptor_offset = (intptr_t)descriptor - (intptr_t)site;
}

static inline const struct lttctf_descriptor *lttctf_site_descriptor(const struct lttctf_site *site)
{
	return (const void *)((uintptr_t)site + (uintptr_t)site->descriptor_offset);
}

static inline uint64_t lttctf_site_state(const struct lttctf_site *site)
{
	/* Makes runtime_data visible. Pairs with the release in set_state() in site.c. */
	return __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
}

static inline uint64_t lttctf_site_data(const struct lttctf_site *site, int index)
{
	return __atomic_load_n(&site->runtime_data[index], __ATOMIC_RELAXED);
}

static inline bool lttctf_site_is_registered(const struct lttctf_site *site)
{
	/* Pairs with the release in lttctf_site_register(). */
	return __atomic_load_n(&site->runtime_data[LTTCTF_SITE_HEAD], __ATOMIC_ACQUIRE) != 0;
}

#endif
