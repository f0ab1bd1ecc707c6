#include "tools/sessiond/event-class.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

#include "tools/common/alloc.h"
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

static bool is_taken(const char *name, char *const *earlier, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		if (strcmp(name, earlier[i]) == 0)
			return true;
	}
	return false;
}

/* TSDL identifiers are ASCII, and a repeated one crashes readers. */
static char *make_field_name(const char *wanted, char *const *earlier, unsigned int count)
{
	char *plain = xstrdup(wanted);
	char *name;

	for (char *letter = plain; *letter; letter++) {
		if (!isalnum((unsigned char)*letter))
			*letter = '_';
	}
	name = xstrdup(plain);
	for (int number = 2; is_taken(name, earlier, count); number++) {
		free(name);
		name = xformat("%s_%d", plain, number);
	}
	free(plain);
	return name;
}

void event_class_print(FILE *out, const struct lttctf_descriptor *descriptor, uint32_t id)
{
	struct ctf_field fields[LTTCTF_MAX_FIELDS];
	struct ctf_type types[LTTCTF_MAX_FIELDS];
	char *names[LTTCTF_MAX_FIELDS];
	struct ctf_type payload = { CTF_STRUCT, 1, .compound = { .fields = fields } };
	struct ctf_event_class class = {
		.name = lttctf_descriptor_name(descriptor),
		.id = id,
		.log_level = descriptor->level < LTTCTF_LEVEL_DEBUG ? descriptor->level :
								      LTTNG_LEVEL_DEBUG,
		.fields = &payload,
	};
	struct lttctf_event_layout layout;

	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
		return;
	for (unsigned int i = 0; i < layout.field_count; i++) {
		names[i] = make_field_name(layout.fields[i].name, names, i);
		types[i] = ctf_type_of(layout.fields[i].type);
		fields[i] = (struct ctf_field){ names[i], &types[i] };
	}
	payload.compound.count = layout.field_count;
	tsdl_print_event(out, &class);
	for (unsigned int i = 0; i < layout.field_count; i++)
		free(names[i]);
}
