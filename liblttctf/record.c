#include "liblttctf/record.h"

#include "liblttctf/sys.h"

static const char null_string[] = "(null)";

static const char *bytes_in(const uint64_t *slot)
{
	return slot[0] ? (const char *)slot[0] : null_string;
}

/* One that reaches the limit makes its record too large, and so is counted as lost. */
static uint32_t length_in(const uint64_t *slot, bool is_list)
{
	size_t bound = slot[1] < LTTCTF_MAX_RECORD_SIZE ? slot[1] : LTTCTF_MAX_RECORD_SIZE;

	if (!slot[0])
		return is_list ? 0 : strlen(null_string);
	return is_list ? bound : strnlen(bytes_in(slot), bound);
}

void lttctf_event_measure(struct lttctf_event *event, const struct lttctf_site *site,
			  const uint64_t *slots)
{
	uint32_t *length = event->lengths;

	event->head = lttctf_site_datum(site, LTTCTF_SITE_HEAD);
	event->string_slots = lttctf_site_datum(site, LTTCTF_SITE_STRING_SLOTS);
	event->list_slots = lttctf_site_datum(site, LTTCTF_SITE_LIST_SLOTS);
	event->slots = slots;
	event->size = (uint32_t)event->head;
	for (uint64_t rest = event->string_slots | event->list_slots; rest; rest &= rest - 1) {
		int index = __builtin_ctzll(rest);

		*length = length_in(&slots[index], event->list_slots >> index & 1);
		event->size += *length++;
	}
	event->size = lttctf_round_up(event->size, sizeof(uint64_t));
}

void lttctf_event_write(const struct lttctf_event *event, struct lttctf_event_record *record,
			uint64_t time, const uint32_t *stack)
{
	const uint32_t *length = event->lengths;
	char *tail = (char *)record + (uint32_t)event->head;

	lttctf_record_fill(record, event->head, event->slots, time);
	record->head.size = event->size;
	if (stack) {
		uint64_t slot = *stack;

		tail = mempcpy(tail, &slot, sizeof(slot));
		record->head.size += sizeof(slot);
		record->head.id |= LTTCTF_ID_WITH_STACK;
	}
	for (uint64_t rest = event->string_slots | event->list_slots; rest; rest &= rest - 1) {
		int index = __builtin_ctzll(rest);

		record->slots[index] = *length;
		tail = mempcpy(tail, bytes_in(&event->slots[index]), *length++);
	}
}
