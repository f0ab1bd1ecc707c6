/* The names, events and addresses that analyses made for LTTng-UST look for. */
#ifndef LTTCTF_CONVERT_LTTNG_H
#define LTTCTF_CONVERT_LTTNG_H

#include "tools/ctf/read/stream.h"

#define LTTNG_MAX_EXTRAS 2
#define LTTNG_ENV_COUNT 4

extern const struct ctf_env_entry lttng_env[LTTNG_ENV_COUNT];

/* An event that says in LTTng's terms what one of ours does. Its fields are whole bytes. */
struct lttng_extra_event {
	const struct ctf_event_class *class;
	struct buffer fields;
};

/* Starts as { 0 }. */
struct lttng {
	struct ctf_metadata *metadata;
	struct dictionary stacks; /* the innermost address, by trace, pid and stack id */
	struct lttng_extra_event extras[LTTNG_MAX_EXTRAS];
};

/* Events that a stream must declare, whether or not they occur. NULL after the last. */
const struct ctf_event_class *lttng_declared_class(struct lttng *lttng, size_t index);

/* Only names change, so the values are encoded as before. */
struct ctf_event_class lttng_rename(struct arena *arena, struct ctf_event_class class);

/* Call it for every event in order. Returns the address of the code that caused it, or 0. */
uint64_t lttng_find_ip(struct lttng *lttng, const struct ctf_item *event);

/* Fills `extras` for this event, and returns how many there are. */
size_t lttng_make_extra_events(struct lttng *lttng, const struct ctf_item *event);

void lttng_free(struct lttng *lttng);

#endif
