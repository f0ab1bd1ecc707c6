#include "liblttctf/buffer/record.h"

#include "liblttctf/shared/sys.h"

static const char *text_at(uint64_t address)
{
	return address ? (const char *)address : "(null)";
}

/* A length that reaches the limit makes a record that every ring refuses, and counts as lost. */
static size_t clamp_size(uint64_t size)
{
	return size < LTTCTF_MAX_RECORD_SIZE ? size : LTTCTF_MAX_RECORD_SIZE;
}

static uint32_t string_length(const uint64_t *slot)
{
	return strnlen(text_at(slot[0]), slot[0] ? clamp_size(slot[1]) : LTTCTF_MAX_RECORD_SIZE);
}

static const char *string_in_list(const uint64_t *slot, size_t index)
{
	return text_at(slot[0] ? (uintptr_t)((const char *const *)slot[0])[index] : 0);
}

static uint32_t strings_length(const uint64_t *slot)
{
	size_t count = slot[1] / sizeof(char *);
	size_t length = clamp_size(count);

	for (size_t i = 0; i < count && length < LTTCTF_MAX_RECORD_SIZE; i++)
		length += strnlen(string_in_list(slot, i), LTTCTF_MAX_RECORD_SIZE - length);
	return length;
}

/* Each string gets its terminator, even if the strings have changed since they were measured. */
static void copy_strings(char *out, const uint64_t *slot, size_t length)
{
	size_t count = slot[1] / sizeof(char *);
	size_t room = length - count;

	for (size_t i = 0; i < count; i++) {
		const char *text = string_in_list(slot, i);

		for (char byte; room && (byte = *(const volatile char *)text++); room--)
			*out++ = byte;
		*out++ = '\0';
	}
	memset(out, 0, room);
}

void lttctf_event_measure(struct lttctf_event *event, const struct lttctf_site *site,
			  const uint64_t *slots)
{
	uint32_t *length = event->lengths;

	event->head = lttctf_site_data(site, LTTCTF_SITE_HEAD);
	event->string_slots = lttctf_site_data(site, LTTCTF_SITE_STRING_SLOTS);
	event->list_slots = lttctf_site_data(site, LTTCTF_SITE_LIST_SLOTS);
	event->slots = slots;
	event->size = (uint32_t)event->head;
	for (uint64_t rest = event->string_slots | event->list_slots; rest; rest &= rest - 1) {
		int index = __builtin_ctzll(rest);

		if (!(event->list_slots >> index & 1))
			*length = string_length(&slots[index]);
		else if (event->string_slots >> index & 1)
			*length = strings_length(&slots[index]);
		else
			*length = clamp_size(slots[index + 1]);
		event->size += *length++;
	}
	event->size = lttctf_round_up(event->size, sizeof(uint64_t));
}

static void copy_bytes(char *out, const struct lttctf_event *event, int index, size_t length)
{
	const uint64_t *slot = &event->slots[index];

	if (!(event->list_slots >> index & 1))
		memcpy(out, text_at(slot[0]), length);
	else if (event->string_slots >> index & 1)
		copy_strings(out, slot, length);
	else if (slot[0])
		memcpy(out, (const void *)slot[0], length);
	else
		memset(out, 0, length);
}

void lttctf_event_write(const struct lttctf_event *event, struct lttctf_event_record *record,
			uint64_t time, const uint32_t *stack)
{
	const uint32_t *length = event->lengths;
	char *tail = (char *)record + (uint32_t)event->head;

	lttctf_record_fill(record, event->head, event->slots, time);
	if (stack) {
		lttctf_record_add_stack(record, event->head, *stack);
		tail += sizeof(uint64_t);
	}
	record->head.size = event->size + (stack ? sizeof(uint64_t) : 0);
	for (uint64_t rest = event->string_slots | event->list_slots; rest; rest &= rest - 1) {
		int index = __builtin_ctzll(rest);

		record->slots[index] = *length;
		copy_bytes(tail, event, index, *length);
		tail += *length++;
	}
}
