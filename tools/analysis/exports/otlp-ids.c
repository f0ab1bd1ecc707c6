#include "tools/analysis/exports/otlp-ids.h"

#include <ctype.h>

#define TRACE_DIGITS 32
#define SPAN_DIGITS 16
/* W3C's header is VERSION-TRACE-PARENT-FLAGS. */
#define TRACEPARENT_LENGTH (2 + 1 + TRACE_DIGITS + 1 + SPAN_DIGITS + 1 + 2)

static uint64_t mix(uint64_t hash, uint64_t more)
{
	hash = (hash ^ more) + UINT64_C(0x9e3779b97f4a7c15);
	hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
	return hash ^ hash >> 31;
}

/* The same export gives the same ids again, so a server that gets it twice can tell. */
static uint64_t make_id(const struct span_state *span, uint64_t salt)
{
	uint64_t hash =
		mix(mix(mix(salt, span->begin), span->thread->tid), KEY(span->slots[SPAN_TRACK]));

	for (const char *at = span->thread->process->host; *at; at++)
		hash = mix(hash, (unsigned char)*at);
	return hash ?: 1;
}

/* These two return 0, which is no id, for anything else. */
static __uint128_t parse_hex(const char *text, size_t length)
{
	__uint128_t id = 0;

	for (size_t i = 0; i < length; i++) {
		int digit = tolower((unsigned char)text[i]);

		if (!isxdigit(digit))
			return 0;
		id = id << 4 | (isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	return id;
}

static __uint128_t id_of(const struct ctf_value *value, size_t digits)
{
	const struct ctf_type *type = value->type;
	__uint128_t id = 0;

	if (type->kind == CTF_INTEGER && type->integer.size <= 64)
		return value->bits;
	if (ctf_is_text(type)) {
		size_t length = ctf_value_text_length(value);

		/* Some tracers have ids of 64 bits for traces too. */
		return length == digits || length == SPAN_DIGITS ? parse_hex(value->bytes, length) :
								   0;
	}
	if (type->kind != CTF_ARRAY || ctf_number_size(type->array.element) != 8 ||
	    value->count != digits / 2)
		return 0;
	for (size_t i = 0; i < value->count; i++)
		id = id << 8 | (uint8_t)ctf_value_element(value, i).bits;
	return id;
}

/* A request that came with no id has an empty one, which is no mistake. */
static bool is_empty(const struct ctf_value *value)
{
	if (value->type->kind == CTF_INTEGER)
		return !value->bits;
	if (!ctf_is_text(value->type))
		return value->type->kind == CTF_ARRAY && !value->count;
	return !ctf_value_text_length(value) ||
	       (value->type->kind == CTF_STRING && strcmp(value->bytes, "(null)") == 0);
}

/* Returns where the header starts, or NULL. Versions after 00 may have more parts. */
static const char *find_traceparent(const struct ctf_value *value)
{
	size_t length = ctf_is_text(value->type) ? ctf_value_text_length(value) : 0;
	const char *text = value->bytes;

	for (; length && isspace((unsigned char)*text); length--)
		text++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	if (length < TRACEPARENT_LENGTH ||
	    (length > TRACEPARENT_LENGTH &&
	     (!parse_hex(text, 2) || text[TRACEPARENT_LENGTH] != '-')))
		return NULL;
	return text[2] == '-' && text[3 + TRACE_DIGITS] == '-' &&
			       text[4 + TRACE_DIGITS + SPAN_DIGITS] == '-' ?
		       text :
		       NULL;
}

static void join_named_trace(struct otlp_family *family, struct otlp_ids *ids,
			     const struct ctf_value *fields)
{
	const struct ctf_value *trace_field =
		fields->type ? ctf_value_member(fields, "trace_id") : NULL;
	const struct ctf_value *parent_field;
	const char *header;
	__uint128_t trace;
	uint64_t parent = 0;

	if (!trace_field || is_empty(trace_field))
		return;
	parent_field = ctf_value_member(fields, "parent_span_id");
	header = find_traceparent(trace_field);
	if (header) {
		parent = parse_hex(header + 4 + TRACE_DIGITS, SPAN_DIGITS);
		trace = parent ? parse_hex(header + 3, TRACE_DIGITS) : 0;
	} else {
		trace = id_of(trace_field, TRACE_DIGITS);
	}
	if (parent_field && !is_empty(parent_field)) {
		parent = id_of(parent_field, SPAN_DIGITS);
		family->bad_ids += !parent;
	}
	family->bad_ids += !trace;
	if (trace && trace != ids->trace)
		*ids = (struct otlp_ids){ trace, .parent = parent, .is_in_request = true };
}

static const struct otlp_ids *ids_of(const struct otlp_family *family, const void *span)
{
	struct otlp_ids **ids =
		map_find(&family->open, KEY(((const struct span_state *)span)->slots[SPAN_TRACK]));

	return ids ? *ids : NULL;
}

static const struct otlp_ids *find_parent(const struct otlp_family *family,
					  const struct analysis *analysis,
					  const struct span_state *span)
{
	const struct span_stack *stack = &span->thread->open;
	const struct span_state *spans = stack->spans;
	const struct span_state *outer = NULL;
	const struct open_request *open = NULL;
	const struct otlp_ids *ids;

	for (size_t depth = span->head.is_request ? stack->depth : span->depth; depth && !outer;
	     depth--)
		outer = spans[depth - 1].head.is_outside ? NULL : &spans[depth - 1];
	ids = outer ? ids_of(family, outer) : NULL;
	if (span->request)
		open = span_find_request(&analysis->pairer, stack, span_key(span));
	if (open && span->head.is_request)
		open = open->same_key;
	/* A stage is under its request, unless it is inside another part of that. */
	if (open && (!ids || ids->trace != ids_of(family, open->span)->trace))
		return ids_of(family, open->span);
	/* A loop that accepts requests would make one trace of them all. */
	return span->head.is_request && ids && !ids->is_in_request ? NULL : ids;
}

void otlp_ids_begin(struct otlp_family *family, const struct analysis *analysis,
		    struct span_state *span)
{
	const struct otlp_ids *parent = find_parent(family, analysis, span);
	struct otlp_ids *ids = xcalloc(1, sizeof(*ids));

	span->slots[SPAN_TRACK] = (void *)++family->spans;
	if (parent)
		*ids = (struct otlp_ids){ parent->trace, .parent = parent->span,
					  .is_in_request = parent->is_in_request };
	join_named_trace(family, ids, &span->fields);
	if (!ids->trace && (otlp_has_span(span) || span->head.is_request))
		ids->trace = (__uint128_t)make_id(span, 1) << 64 | make_id(span, 2);
	ids->span = otlp_has_span(span) ? make_id(span, 3) : ids->parent;
	ids->is_in_request |= span->head.is_request || span->class->span.is_stage;
	*(struct otlp_ids **)map_get(&family->open, family->spans) = ids;
}

struct otlp_ids otlp_ids_end(struct otlp_family *family, const struct span_state *span)
{
	struct otlp_ids **slot = map_find(&family->open, KEY(span->slots[SPAN_TRACK]));
	struct otlp_ids ids = **slot;

	free(*slot);
	map_remove(&family->open, slot);
	return ids;
}

void otlp_family_free(struct otlp_family *family)
{
	struct otlp_ids **ids;

	MAP_FOR_EACH(ids, &family->open)
		free(*ids);
	map_free(&family->open);
}
