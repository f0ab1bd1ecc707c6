/* Records the events of tracepoints that were declared at run time. */
#include "liblttctf/api/dynamic-event.h"

#include <errno.h>
#include <string.h>

#include <lttctf/detail/slots.h>

#include "liblttctf/shared/site-state.h"

struct packing {
	const struct lttctf_field *fields;
	const struct lttctf_field_value *values;
	uint64_t slots[2 * LTTCTF_MAX_FIELDS];
};

static bool fits(uint64_t value, uint8_t type)
{
	if (type == LTTCTF_TYPE_BOOL)
		return value <= 1;
	return !lttctf_type_is_integer(type) ||
	       lttctf_integer_fits(value, type, 8 * lttctf_integer_bytes(type));
}

/* Returns false if an integer is out of its type's range. */
static bool pack_value(uint64_t *slot, const struct lttctf_field *field,
		       const struct lttctf_field_value *value)
{
	bool is_array = field->type == LTTCTF_TYPE_ARRAY;

	if (field->type == LTTCTF_TYPE_FLOAT) {
		memcpy(slot, &value->as.single, sizeof(value->as.single));
		return true;
	}
	slot[0] = value->as.natural;
	if (field->type == LTTCTF_TYPE_STRING) {
		slot[1] = UINT64_MAX;
	} else if (lttctf_type_is_list(field->type)) {
		slot[1] = is_array ? field->count : value->length;
		lttctf_size_list(slot, field->element, is_array);
		return true;
	}
	return fits(slot[0], field->element ? field->element : field->type);
}

static bool pack_fields(struct packing *packing, size_t first, size_t end, const uint64_t *chosen)
{
	for (size_t i = first, option = 0; i < end; i = packing->fields[i].next, option++) {
		const struct lttctf_field *field = &packing->fields[i];
		uint64_t *slot = &packing->slots[field->slot];

		if (chosen && *chosen != option)
			continue;
		if (field->type != LTTCTF_TYPE_STRUCT &&
		    !pack_value(slot, field, &packing->values[i]))
			return false;
		if (!pack_fields(packing, i + 1, field->next,
				 field->type == LTTCTF_TYPE_VARIANT ? slot : NULL))
			return false;
	}
	return true;
}

static int record(struct lttctf_tracepoint *tracepoint, struct lttctf_span *span,
		  const struct lttctf_field_value *values, size_t count)
{
	struct packing packing;

	if (!tracepoint || tracepoint->is_span != (span != NULL) ||
	    count != tracepoint->field_count || (count && !values))
		return -EINVAL;
	if (!lttctf_site_is_on(&tracepoint->site))
		return 0;
	packing.fields = tracepoint->fields;
	packing.values = values;
	lttctf_put_zeros(packing.slots, tracepoint->slot_count);
	if (!pack_fields(&packing, 0, count, NULL))
		return -ERANGE;
	if (span)
		lttctf_span_begin(&tracepoint->site, packing.slots, span, &tracepoint->end);
	else if (lttctf_site_descriptor(&tracepoint->site)->role != LTTCTF_ROLE_POINT)
		lttctf_emit_ordered(&tracepoint->site, packing.slots);
	else
		lttctf_emit(&tracepoint->site, packing.slots);
	return 0;
}

int lttctf_enabled(struct lttctf_tracepoint *tracepoint)
{
	return tracepoint && lttctf_site_is_on(&tracepoint->site);
}

int lttctf_record(struct lttctf_tracepoint *tracepoint, const struct lttctf_field_value *values,
		  size_t count)
{
	return record(tracepoint, NULL, values, count);
}

int lttctf_record_begin(struct lttctf_tracepoint *tracepoint, struct lttctf_span *span,
			const struct lttctf_field_value *values, size_t count)
{
	span->sessions = 0;
	return record(tracepoint, span, values, count);
}

void lttctf_record_end(struct lttctf_span *span)
{
	if (span->sessions)
		lttctf_span_end(span, NULL);
	span->sessions = 0;
}
