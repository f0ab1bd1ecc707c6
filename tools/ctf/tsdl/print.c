#include "tools/ctf/tsdl/print.h"

#include <inttypes.h>
#include <string.h>
#include <uuid/uuid.h>

#include "tools/common/quote.h"
#include "tools/ctf/write/packet.h"

struct printer {
	FILE *out;
	int depth;
	/* Off for headers and contexts, whose names readers look for as they are. */
	bool escapes_names;
	/* Only the stream's timestamps keep their clock, since any mapped field advances it. */
	const char *clock;
};

/* Readers disagree on the other escapes, so what is unprintable becomes a question mark. */
void tsdl_print_string(FILE *out, const char *text)
{
	fputc('"', out);
	while (*text) {
		size_t length = printable_length(text);

		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fwrite(length ? text : "?", 1, length ? length : 1, out);
		text += length ? length : 1;
	}
	fputc('"', out);
}

static void print_text_attribute(FILE *out, const char *name, const char *text)
{
	if (!text)
		return;
	fprintf(out, "\t%s = ", name);
	tsdl_print_string(out, text);
	fputs(";\n", out);
}

static void print_uuid(FILE *out, const uint8_t uuid[CTF_UUID_SIZE])
{
	char text[UUID_STR_LEN];

	uuid_unparse_lower(uuid, text);
	fprintf(out, "\tuuid = \"%s\";\n", text);
}

/* Readers strip one underscore, which lets a keyword be a name. But `_Bool` is itself one. */
static void print_name(const struct printer *printer, const char *name)
{
	bool is_unescaped = !printer->escapes_names || strcmp(name, "Bool") == 0 ||
			    strcmp(name, "Complex") == 0 || strcmp(name, "Imaginary") == 0;

	fprintf(printer->out, "%s%s", is_unescaped ? "" : "_", name);
}

/* A name that was parsed is printed as it was, so that it means what it did. */
static void print_path(const struct printer *printer, const struct ctf_type *type, const char *path)
{
	if (type->reference)
		fputs(path, printer->out);
	else
		print_name(printer, path);
}

static void indent(const struct printer *printer)
{
	for (int i = 0; i < printer->depth; i++)
		fputc('\t', printer->out);
}

static void print_byte_order(FILE *out, const struct ctf_type *type)
{
	if (type->byte_order == CTF_BIG_ENDIAN)
		fputs(" byte_order = be;", out);
}

static void print_integer(const struct printer *printer, const struct ctf_type *type)
{
	FILE *out = printer->out;

	fprintf(out, "integer { size = %u; align = %u;", type->integer.size, type->align);
	if (type->integer.is_signed)
		fputs(" signed = true;", out);
	if (type->integer.base)
		fprintf(out, " base = %u;", type->integer.base);
	if (type->integer.is_text)
		fputs(" encoding = UTF8;", out);
	if (type->integer.clock && printer->clock)
		fprintf(out, " map = clock.%s.value;", printer->clock);
	print_byte_order(out, type);
	fputs(" }", out);
}

static void print_bound(FILE *out, const struct ctf_type *type, const char *before, uint64_t bound)
{
	bool is_negative = ctf_is_signed(type) && (int64_t)bound < 0;

	fprintf(out, "%s%s%" PRIu64, before, is_negative ? "-" : "", is_negative ? -bound : bound);
}

static void print_enumeration(const struct printer *printer, const struct ctf_type *type)
{
	FILE *out = printer->out;

	fputs("enum : ", out);
	print_integer(printer, type->enumeration.container);
	fputs(" {", out);
	for (size_t i = 0; i < type->enumeration.count; i++) {
		const struct ctf_mapping *mapping = &type->enumeration.mappings[i];

		fputs(i ? ", " : " ", out);
		tsdl_print_string(out, mapping->label);
		print_bound(out, type, " = ", mapping->low);
		if (mapping->high != mapping->low)
			print_bound(out, type, " ... ", mapping->high);
	}
	fputs(" }", out);
}

static void print_lengths(const struct printer *printer, const struct ctf_type *type)
{
	for (; type->kind == CTF_ARRAY; type = type->array.element) {
		fputc('[', printer->out);
		if (type->array.length_field)
			print_path(printer, type, type->array.length_field);
		else
			fprintf(printer->out, "%" PRIu64, type->array.length);
		fputc(']', printer->out);
	}
}

static void print_type(struct printer *printer, const struct ctf_type *type);

static void print_fields(struct printer *printer, const struct ctf_type *compound)
{
	fputs("{\n", printer->out);
	printer->depth++;
	for (size_t i = 0; i < compound->compound.count; i++) {
		const struct ctf_field *field = &compound->compound.fields[i];

		indent(printer);
		print_type(printer, field->type);
		fputc(' ', printer->out);
		if (field->spelling)
			fputs(field->spelling, printer->out);
		else
			print_name(printer, field->name);
		print_lengths(printer, field->type);
		if (field->type->kind == CTF_INTEGER && field->type->integer.unit)
			fprintf(printer->out, ":%u", field->type->integer.size);
		fputs(";\n", printer->out);
	}
	printer->depth--;
	indent(printer);
	fputc('}', printer->out);
}

static void print_type(struct printer *printer, const struct ctf_type *type)
{
	FILE *out = printer->out;

	switch (type->kind) {
	case CTF_INTEGER:
		print_integer(printer, type->integer.unit ? type->integer.unit : type);
		break;
	case CTF_FLOAT:
		fprintf(out, "floating_point { exp_dig = %u; mant_dig = %u; align = %u;",
			type->floating.exponent_bits, type->floating.mantissa_bits, type->align);
		print_byte_order(out, type);
		fputs(" }", out);
		break;
	case CTF_STRING:
		fputs("string", out);
		break;
	case CTF_ENUM:
		print_enumeration(printer, type);
		break;
	case CTF_STRUCT:
		fputs("struct ", out);
		print_fields(printer, type);
		if (type->align > 1)
			fprintf(out, " align(%u)", type->align);
		break;
	case CTF_VARIANT:
		fputs("variant <", out);
		print_path(printer, type, type->compound.tag);
		fputs("> ", out);
		print_fields(printer, type);
		break;
	case CTF_ARRAY:
		print_type(printer, type->array.element);
		break;
	}
}

/* `clock` is given for headers and the packet context, and NULL for an event's own scopes. */
static void print_scope(FILE *out, const char *scope, const struct ctf_type *type,
			const char *clock)
{
	struct printer printer = {
		.out = out, .depth = 1, .escapes_names = !clock, .clock = clock
	};

	if (!type)
		return;
	fprintf(out, "\t%s := ", scope);
	print_type(&printer, type);
	fputs(";\n", out);
}

static void print_env(FILE *out, const struct ctf_env_entry *entries, size_t count)
{
	fputs("\nenv {\n", out);
	for (size_t i = 0; i < count; i++) {
		if (entries[i].text)
			print_text_attribute(out, entries[i].name, entries[i].text);
		else
			fprintf(out, "\t%s = %" PRId64 ";\n", entries[i].name, entries[i].number);
	}
	fputs("};\n", out);
}

static void print_trace(FILE *out, const uint8_t uuid[CTF_UUID_SIZE],
			const struct ctf_type *packet_header, const struct ctf_env_entry *env,
			size_t env_count)
{
	fputs("/* CTF 1.8 */\n\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = le;\n", out);
	print_uuid(out, uuid);
	print_scope(out, "packet.header", packet_header, CTF_CLOCK_NAME);
	fputs("};\n", out);
	if (env_count)
		print_env(out, env, env_count);
}

static void print_clock(FILE *out, const struct ctf_clock *clock)
{
	fprintf(out, "\nclock {\n\tname = %s;\n", clock->name);
	print_text_attribute(out, "description", clock->description);
	if (!uuid_is_null(clock->uuid))
		print_uuid(out, clock->uuid);
	if (clock->precision)
		fprintf(out, "\tprecision = %" PRIu64 ";\n", clock->precision);
	fprintf(out, "\tfreq = %" PRIu64 ";\n\toffset_s = %" PRId64 ";\n\toffset = %" PRIu64 ";\n",
		clock->frequency, clock->offset_seconds, clock->offset_cycles);
	fprintf(out, "\tabsolute = %s;\n};\n", clock->is_relative ? "false" : "true");
}

static void print_stream(FILE *out, const struct ctf_stream_class *stream)
{
	const char *clock = stream->clock ? stream->clock->name : CTF_CLOCK_NAME;

	fprintf(out, "\nstream {\n\tid = %" PRIu64 ";\n", stream->id);
	print_scope(out, "packet.context", stream->packet_context, clock);
	print_scope(out, "event.header", stream->event_header, clock);
	print_scope(out, "event.context", stream->event_context, NULL);
	fputs("};\n", out);
}

static void print_event(FILE *out, const struct ctf_event_class *event)
{
	fputs("\nevent {\n", out);
	print_text_attribute(out, "name", event->name);
	fprintf(out, "\tid = %" PRIu64 ";\n\tstream_id = %" PRIu64 ";\n", event->id,
		event->stream_id);
	if (event->log_level != CTF_NO_LOG_LEVEL)
		fprintf(out, "\tloglevel = %d;\n", event->log_level);
	print_text_attribute(out, "model.emf.uri", event->uri);
	print_scope(out, "context", event->context, NULL);
	print_scope(out, "fields", event->fields, NULL);
	fputs("};\n", out);
}

const struct ctf_printer tsdl_printer = { print_trace, print_clock, print_stream, print_event };
