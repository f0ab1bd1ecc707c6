#include "tools/sessiond/event-class.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/pattern.h"
#include "tools/ctf/tsdl-print.h"

/* Readers name levels by LTTng's numbers, which are syslog's but for this one. */
#define LTTNG_LEVEL_DEBUG 14

static struct ctf_type integer(unsigned int bytes, unsigned int base, bool is_signed)
{
	return (struct ctf_type){
		CTF_INTEGER, 8,
		.integer = { .size = 8 * bytes, .base = base, .is_signed = is_signed }
	};
}

static struct ctf_type floating(unsigned int bytes, unsigned int mantissa_bits)
{
	return (struct ctf_type){ CTF_FLOAT, 8,
				  .floating = { 8 * bytes - mantissa_bits, mantissa_bits } };
}

static unsigned int base_of(uint8_t type)
{
	if (type & LTTCTF_INTEGER_HEX)
		return 16;
	return type & LTTCTF_INTEGER_OCTAL ? 8 : 0;
}

static struct ctf_type ctf_type_of(uint8_t type)
{
	switch (type) {
	case LTTCTF_TYPE_BOOL:
		return integer(1, 0, false);
	case LTTCTF_TYPE_FLOAT:
		return floating(sizeof(float), FLT_MANT_DIG);
	case LTTCTF_TYPE_DOUBLE:
		return floating(sizeof(double), DBL_MANT_DIG);
	case LTTCTF_TYPE_STRING:
		return (struct ctf_type){ .kind = CTF_STRING, .align = 8 };
	case LTTCTF_TYPE_POINTER_LIST:
	case LTTCTF_TYPE_STRING_LIST:
		return (struct ctf_type){ .kind = CTF_ARRAY, .align = 8 };
	case LTTCTF_TYPE_POINTER:
		return integer(sizeof(void *), 16, false);
	default:
		return integer(lttctf_integer_bytes(type), base_of(type),
			       type & LTTCTF_INTEGER_SIGNED);
	}
}

unsigned int event_field_bytes(uint8_t type)
{
	struct ctf_type ctf = ctf_type_of(type);

	if (ctf.kind == CTF_FLOAT)
		return (ctf.floating.exponent_bits + ctf.floating.mantissa_bits) / 8;
	return ctf.kind == CTF_INTEGER ? ctf.integer.size / 8 : 0;
}

/* A list takes two fields, since its length comes first. */
#define MOST_FIELDS (2 * LTTCTF_MAX_RECORDED_FIELDS)

struct payload {
	struct ctf_field fields[MOST_FIELDS];
	struct ctf_type types[MOST_FIELDS];
	struct ctf_type elements[MOST_FIELDS];
	size_t count;
};

static bool is_taken(const struct payload *payload, const char *name)
{
	for (size_t i = 0; i < payload->count; i++) {
		if (strcmp(name, payload->fields[i].name) == 0)
			return true;
	}
	return false;
}

/* TSDL identifiers are ASCII, and a repeated one crashes readers. */
static char *make_field_name(const struct payload *payload, const char *wanted, const char *suffix)
{
	char *plain = xformat("%s%s", wanted, suffix);
	char *name;

	for (char *letter = plain; *letter; letter++) {
		if (!isalnum((unsigned char)*letter))
			*letter = '_';
	}
	name = xstrdup(plain);
	for (int number = 2; is_taken(payload, name); number++) {
		free(name);
		name = xformat("%s_%d", plain, number);
	}
	free(plain);
	return name;
}

static const char *add(struct payload *payload, const char *wanted, const char *suffix,
		       struct ctf_type type)
{
	const char *name = make_field_name(payload, wanted, suffix);
	size_t index = payload->count++;

	payload->types[index] = type;
	payload->fields[index] = (struct ctf_field){ .name = name, .type = &payload->types[index] };
	return name;
}

static void add_field(struct payload *payload, const struct lttctf_field *field)
{
	struct ctf_type type = ctf_type_of(field->type);

	if (lttctf_type_is_list(field->type)) {
		struct ctf_type *element = &payload->elements[payload->count];
		bool has_strings = field->type == LTTCTF_TYPE_STRING_LIST;

		*element = ctf_type_of(has_strings ? LTTCTF_TYPE_STRING : LTTCTF_TYPE_POINTER);
		type.array.element = element;
		type.array.length_field =
			add(payload, field->name, "_length", integer(sizeof(uint32_t), 0, false));
	}
	add(payload, field->name, "", type);
}

void event_class_print(FILE *out, const struct lttctf_descriptor *descriptor, uint32_t id)
{
	struct payload payload = { .count = 0 };
	struct ctf_type fields = { CTF_STRUCT, 1, .compound = { .fields = payload.fields } };
	struct ctf_event_class class = {
		.name = lttctf_descriptor_name(descriptor),
		.id = id,
		.log_level = descriptor->level < LTTCTF_LEVEL_DEBUG ? descriptor->level :
								      LTTNG_LEVEL_DEBUG,
		.fields = &fields,
		.uri = pattern_group_uri(descriptor->group),
	};
	struct lttctf_event_layout layout;

	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
		return;
	for (unsigned int i = 0; i < layout.field_count; i++)
		add_field(&payload, &layout.fields[i]);
	fields.compound.count = payload.count;
	tsdl_print_event(out, &class);
	for (size_t i = 0; i < payload.count; i++)
		free((char *)payload.fields[i].name);
}
