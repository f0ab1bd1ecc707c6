#include "preload/usdt/record.h"

#include <errno.h>

#include "liblttctf/emit/emit.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"
#include "preload/call/values.h"
#include "preload/event/event.h"
#include "preload/usdt/notice.h"

/* Beginnings that never end, as after an error, push the oldest out. */
#define MAX_OPEN_SPANS 2048

struct open_spans {
	size_t bottom;
	size_t top;
	struct open_span {
		uint64_t key;
		struct lttctf_span_start start;
	} items[MAX_OPEN_SPANS];
};

atomic_bool usdt_keeps_spans;

static struct open_spans *own_spans(void)
{
	struct lttctf_thread *thread = lttctf_thread_get();

	if (thread && !thread->usdt_spans)
		thread->usdt_spans = lttctf_map_private(sizeof(struct open_spans));
	return thread ? thread->usdt_spans : NULL;
}

static void begin_span(struct usdt_probe *probe, const uint64_t *slots)
{
	struct open_spans *spans = own_spans();
	struct open_span span = { .key = probe->span_key };

	lttctf_emit_begin(&probe->site, slots, &span.start);
	if (!spans)
		return;
	spans->bottom += spans->top - spans->bottom == MAX_OPEN_SPANS;
	spans->items[spans->top++ % MAX_OPEN_SPANS] = span;
}

/* As in a reader, it ends the latest of its name, and those that began since are given up. */
static void end_span(struct usdt_probe *probe, const uint64_t *slots)
{
	struct open_spans *spans = own_spans();
	struct lttctf_span_start start = { 0 };

	for (size_t i = spans ? spans->top : 0; spans && i-- > spans->bottom;) {
		if (spans->items[i % MAX_OPEN_SPANS].key == probe->span_key) {
			start = spans->items[i % MAX_OPEN_SPANS].start;
			spans->top = i;
			break;
		}
	}
	lttctf_emit_end(&probe->site, slots, &start);
}

static void emit(struct usdt_probe *probe, const uint64_t *slots)
{
	if (probe->span_key && (lttctf_site_state(&probe->site) & LTTCTF_STATE_CONDITIONAL) &&
	    !usdt_keeps_spans)
		usdt_keeps_spans = true;
	if (!probe->span_key || !usdt_keeps_spans)
		lttctf_emit(&probe->site, slots);
	else if (probe->descriptor.head.role == LTTCTF_ROLE_SPAN_BEGIN)
		begin_span(probe, slots);
	else
		end_span(probe, slots);
}

/* `readable_page` spares a system call for the next member of the same structure. */
static uint64_t read_argument(const struct usdt_hit *hit, unsigned int index,
			      uint64_t *readable_page)
{
	const struct lttctf_usdt_argument *argument = &hit->probe->arguments.items[index];
	uint64_t value = lttctf_usdt_evaluate(argument, hit->registers);
	uint64_t last_page = (value + lttctf_usdt_bytes(argument) - 1) / USDT_PAGE;

	if (argument->place != LTTCTF_USDT_MEMORY)
		return lttctf_extend(value, argument->type);
	if (usdt_is_surely_readable(argument, value, hit->registers) ||
	    (value / USDT_PAGE == last_page && last_page == *readable_page) ||
	    safe_can_read((const void *)value, lttctf_usdt_bytes(argument))) {
		*readable_page = last_page;
		return lttctf_extend(usdt_load(argument, value), argument->type);
	}
	if (!atomic_exchange(&hit->probe->has_told_of_fault, true))
		USDT_NOTICE("gave ", lttctf_descriptor_name(&hit->probe->descriptor.head),
			    " an argument at a bad address, which is recorded as 0");
	return 0;
}

void usdt_record(void *context, const struct patch_vectors *vectors)
{
	const struct usdt_hit *hit = context;
	struct usdt_probe *probe = hit->probe;
	uint64_t readable_page = UINT64_MAX;
	int saved_errno = errno;
	struct call_values values;

	(void)vectors;
	if (event_is_muted || !lttctf_site_is_on(&probe->site))
		return;
	call_values_start(&values);
	for (unsigned int i = 0; i < probe->arguments.count; i++) {
		uint64_t value = read_argument(hit, i, &readable_page);

		call_values_add(&values,
				probe->strings >> i & 1 ? LTTCTF_TYPE_STRING :
							  LTTCTF_INTEGER_TYPE_(8, false),
				&value);
	}
	emit(probe, values.slots);
	call_values_free(&values);
	errno = saved_errno;
}
