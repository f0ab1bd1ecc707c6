/* Built to use only general registers. Whatever may use others is in record.c. */
#include "preload/usdt/hit.h"

#include "liblttctf/emit/quick.h"
#include "preload/event/event.h"
#include "preload/patch/foreign.h"
#include "preload/patch/vectors.h"
#include "preload/usdt/record.h"

static bool emit_quickly(struct usdt_probe *probe, const uint64_t *registers)
{
	uint64_t slots[LTTCTF_USDT_MAX_ARGUMENTS];

	if (probe->strings ||
	    (probe->span_key && atomic_load_explicit(&usdt_keeps_spans, memory_order_relaxed)))
		return false;
	for (unsigned int i = 0; i < probe->arguments.count; i++) {
		const struct lttctf_usdt_argument *argument = &probe->arguments.items[i];
		uint64_t value = lttctf_usdt_evaluate(argument, registers);

		if (argument->place == LTTCTF_USDT_MEMORY) {
			if (!usdt_is_surely_readable(argument, value, registers))
				return false;
			value = usdt_load(argument, value);
		}
		slots[i] = lttctf_extend(value, argument->type);
	}
	/* The analyzer cannot know that the site has no more slots than there are arguments. */
	__asm__("" : "+m"(slots));
	return lttctf_emit_quickly(&probe->site, slots, lttctf_site_state(&probe->site), false);
}

static void record_unless_foreign(void *hit, const struct patch_vectors *vectors)
{
	if (!foreign_thread_test())
		usdt_record(hit, vectors);
}

void usdt_hit(struct usdt_probe *probe, const uint64_t registers[LTTCTF_USDT_REGISTERS])
{
	uint64_t difference = lttctf_site_peek(&probe->site);

	if (!difference)
		return;
	if (FOREIGN_THREADS_EXIST())
		patch_call_keeping_vectors(record_unless_foreign,
					   &(struct usdt_hit){ probe, registers });
	else if (event_is_muted || difference >> 32 || !emit_quickly(probe, registers))
		patch_call_keeping_vectors(usdt_record, &(struct usdt_hit){ probe, registers });
}
