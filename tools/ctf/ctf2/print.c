#include "tools/ctf/ctf2/print.h"

#include <inttypes.h>
#include <uuid/uuid.h>

#include "tools/common/dictionary.h"
#include "tools/common/quote.h"
#include "tools/ctf/ctf2/names.h"
#include "tools/ctf/model/limits.h"
#include "tools/ctf/model/value.h"
#include "tools/ctf/write/packet.h"

#define TEXT_ATTRIBUTE ",\"attributes\":{\"" CTF2_OWN_NAMESPACE "\":{\"encoding\":\"utf-8\"}}"

/* Where a type is printed. */
struct place {
	FILE *out;
	const struct ctf_type *structure; /* the nearest around it */
	/* Deeper than this, a field was copied from another trace, and loses its roles. */
	int levels_with_roles;
};

static void print_text(FILE *out, const char *key, const char *text)
{
	if (!text)
		return;
	fprintf(out, ",\"%s\":", key);
	tsdl_print_string(out, text);
}

static void print_range(FILE *out, const char *before, const struct ctf_mapping *range,
			bool is_signed)
{
	if (is_signed)
		fprintf(out, "%s[%" PRId64 ",%" PRId64 "]", before, (int64_t)range->low,
			(int64_t)range->high);
	else
		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", before, range->low, range->high);
}

/* Labels that differ only in what is unprintable get the same key, and JSON may have it once. */
static size_t *first_of_label(struct dictionary *firsts, const char *label)
{
	char *key = xstrdup(label);
	size_t *first;

	for (char *at = key; *at; at += printable_length(at)) {
		if (!printable_length(at))
			*at = '?';
	}
	first = dictionary_get(firsts, key, strlen(key), sizeof(*first));
	free(key);
	return first;
}

/* All the ranges of a label go where its first one is. */
static void print_mappings(FILE *out, const char *key, const struct ctf_mapping *mappings,
			   size_t count, bool is_signed)
{
	size_t *next = xcalloc(count + 1, sizeof(*next));
	struct dictionary firsts = { 0 };
	const char *before = "";

	for (size_t i = count; i--;) {
		size_t *first = first_of_label(&firsts, mappings[i].label);

		next[i] = *first;
		*first = i;
	}
	fprintf(out, ",\"%s\":{", key);
	for (size_t i = 0; i < count; i++) {
		const char *label = mappings[i].label;

		if (*first_of_label(&firsts, label) != i)
			continue;
		fputs(before, out);
		tsdl_print_string(out, label);
		print_range(out, ":[", &mappings[i], is_signed);
		for (size_t j = next[i]; j; j = next[j])
			print_range(out, ",", &mappings[j], is_signed);
		fputc(']', out);
		before = ",";
	}
	fputc('}', out);
	dictionary_free(&firsts);
	free(next);
}

static void print_bits(FILE *out, const char *kind, const struct ctf_type *type)
{
	fprintf(out, "\"fixed-length-%s\",\"length\":%u,\"byte-order\":\"%s-endian\"", kind,
		ctf_number_size(type), ctf_is_big_endian(type) ? "big" : "little");
	if (type->align > 1)
		fprintf(out, ",\"alignment\":%u", type->align);
}

static void print_integer(FILE *out, const struct ctf_type *type)
{
	const struct ctf_type *integer = ctf_integer_of(type);
	bool is_signed = integer->integer.is_signed;

	print_bits(out, is_signed ? "signed-integer" : "unsigned-integer", type);
	if (integer->integer.base)
		fprintf(out, ",\"preferred-display-base\":%u", integer->integer.base);
	if (integer->integer.is_text)
		fputs(TEXT_ATTRIBUTE, out);
	if (type->kind == CTF_ENUM)
		print_mappings(out, "mappings", type->enumeration.mappings, type->enumeration.count,
			       is_signed);
}

static const struct ctf_field *find_sibling(struct place place, const char *name)
{
	return &place.structure->compound
			.fields[ctf_field_index_as_spelled(place.structure, name, strlen(name))];
}

static void print_location(struct place place, const char *key, const struct ctf_type *type,
			   const char *sibling)
{
	const struct ctf_reference *location = type->reference;
	struct ctf_reference near = { .name_count = 1, .origin = CTF_NO_SCOPE };
	FILE *out = place.out;

	if (!location || !location->names) {
		near.names = &find_sibling(place, sibling)->name;
		location = &near;
	}
	fprintf(out, ",\"%s-field-location\":{\"path\":", key);
	for (size_t i = 0; i < location->name_count; i++) {
		fputc(i ? ',' : '[', out);
		if (location->names[i])
			tsdl_print_string(out, location->names[i]);
		else
			fputs("null", out);
	}
	fputc(']', out);
	if (location->origin != CTF_NO_SCOPE)
		print_text(out, "origin", ctf2_origins[location->origin]);
	fputc('}', out);
}

static void print_type(struct place place, const char *key, const struct ctf_type *type);

static void print_array(struct place place, const struct ctf_type *type)
{
	bool is_raw = ctf_is_text(type) && ctf_text_is_raw(type);
	bool is_blob = is_raw || type->media_type || type->roles;
	const char *kind = is_blob ? "blob" : ctf_is_text(type) ? "string" : "array";
	FILE *out = place.out;

	fprintf(out, "\"%s-length-%s\"", type->array.length_field ? "dynamic" : "static", kind);
	if (type->array.length_field)
		print_location(place, "length", type, type->array.length_field);
	else
		fprintf(out, ",\"length\":%" PRIu64, type->array.length);
	print_text(out, "media-type", type->media_type);
	if (is_raw)
		fputs(TEXT_ATTRIBUTE, out);
	if (!is_blob && !ctf_is_text(type))
		print_type(place, "element-field-class", type->array.element);
}

static void print_structure(struct place place, const struct ctf_type *type)
{
	FILE *out = place.out;

	place.structure = type;
	fprintf(out, "\"structure\",\"minimum-alignment\":%u,\"member-classes\":[", type->align);
	for (size_t i = 0; i < type->compound.count; i++) {
		fputs(i ? ",{\"name\":" : "{\"name\":", out);
		tsdl_print_string(out, type->compound.fields[i].name);
		print_type(place, "field-class", type->compound.fields[i].type);
		fputc('}', out);
	}
	fputc(']', out);
}

/* Prints `before` and the option's ranges, unless it has none. Returns whether it has. */
static bool print_choices(struct place place, const char *before, const struct ctf_type *variant,
			  size_t option)
{
	const struct ctf_reference *reference = variant->reference;
	bool is_declared = reference && reference->names;
	const struct ctf_type *tag =
		is_declared ? NULL : find_sibling(place, variant->compound.tag)->type;
	size_t printed = 0;

	for (size_t i = 0; i < (tag ? tag->enumeration.count : reference->choice_count); i++) {
		const struct ctf_choice choice =
			tag ? ctf_choice_by_label(variant, &tag->enumeration.mappings[i]) :
			      reference->choices[i];

		if (choice.option != option)
			continue;
		if (!printed++)
			fprintf(place.out, "%s\"selector-field-ranges\":", before);
		print_range(place.out, printed == 1 ? "[" : ",", &choice.values,
			    tag ? ctf_is_signed(tag) : reference->is_signed);
	}
	if (printed)
		fputc(']', place.out);
	return printed;
}

static void print_variant(struct place place, const struct ctf_type *type)
{
	const struct ctf_field *options = type->compound.fields;
	const char *before = ",\"options\":[{";
	FILE *out = place.out;

	fputs(type->is_optional ? "\"optional\"" : "\"variant\"", out);
	print_location(place, "selector", type, type->compound.tag);
	if (type->is_optional) {
		print_choices(place, ",", type, 0);
		print_type(place, "field-class", options->type);
		return;
	}
	/* CTF 1.8 allows an option that nothing chooses, and CTF 2 does not. */
	for (size_t i = 0; i < type->compound.count; i++) {
		if (!print_choices(place, before, type, i))
			continue;
		print_text(out, "name", options[i].name);
		print_type(place, "field-class", options[i].type);
		before = "},{";
	}
	fputs("}]", out);
}

static void print_roles(FILE *out, unsigned int roles)
{
	const char *before = ",\"roles\":[";

	for (size_t i = 0; ctf2_roles[i]; i++) {
		if (!(roles & CTF_ROLE_EVENT_ID << i))
			continue;
		fprintf(out, "%s\"%s\"", before, ctf2_roles[i]);
		before = ",";
	}
	fputc(']', out);
}

static void print_type(struct place place, const char *key, const struct ctf_type *type)
{
	bool has_roles = place.levels_with_roles-- > 0;
	FILE *out = place.out;

	fprintf(out, ",\"%s\":{\"type\":", key);
	if (type->kind == CTF_STRUCT) {
		print_structure(place, type);
	} else if (type->kind == CTF_VARIANT) {
		print_variant(place, type);
	} else if (type->kind == CTF_ARRAY) {
		print_array(place, type);
	} else if (type->kind == CTF_STRING) {
		fputs("\"null-terminated-string\"", out);
	} else if (type->kind == CTF_FLOAT) {
		print_bits(out, "floating-point-number", type);
	} else if (type->kind == CTF_INTEGER && type->integer.is_boolean) {
		print_bits(out, "boolean", type);
	} else if (type->kind == CTF_INTEGER && type->integer.flag_count) {
		print_bits(out, "bit-map", type);
		print_mappings(out, "flags", type->integer.flags, type->integer.flag_count, false);
	} else if (type->kind == CTF_INTEGER && type->integer.is_bit_array) {
		print_bits(out, "bit-array", type);
	} else {
		print_integer(out, type);
	}
	if (has_roles && type->roles)
		print_roles(out, type->roles);
	fputc('}', out);
}

static void print_scope(FILE *out, const char *key, const struct ctf_type *type,
			int levels_with_roles)
{
	if (type)
		print_type((struct place){ out, type, levels_with_roles }, key, type);
}

static void open_fragment(FILE *out, const char *type)
{
	fprintf(out, "%c{\"type\":\"%s\"", CTF2_SEPARATOR, type);
}

static void print_uid(FILE *out, const uint8_t uuid[CTF_UUID_SIZE])
{
	char text[UUID_STR_LEN];

	uuid_unparse_lower(uuid, text);
	print_text(out, "uid", text);
}

static void print_trace(FILE *out, const uint8_t uuid[CTF_UUID_SIZE],
			const struct ctf_type *packet_header, const struct ctf_env_entry *env,
			size_t env_count)
{
	open_fragment(out, "preamble");
	fputs(",\"version\":2,\"uuid\":", out);
	for (size_t i = 0; i < CTF_UUID_SIZE; i++)
		fprintf(out, "%c%u", i ? ',' : '[', uuid[i]);
	fputs("]}\n", out);

	open_fragment(out, "trace-class");
	print_uid(out, uuid);
	fputs(",\"environment\":{", out);
	for (size_t i = 0; i < env_count; i++) {
		fputs(i ? "," : "", out);
		tsdl_print_string(out, env[i].name);
		fputc(':', out);
		if (env[i].text)
			tsdl_print_string(out, env[i].text);
		else
			fprintf(out, "%" PRId64, env[i].number);
	}
	fputc('}', out);
	print_scope(out, "packet-header-field-class", packet_header, CTF_MAX_NESTING);
	fputs("}\n", out);
}

static void print_clock(FILE *out, const struct ctf_clock *clock)
{
	open_fragment(out, "clock-class");
	print_text(out, "id", clock->name);
	print_text(out, "name", clock->name);
	print_text(out, "description", clock->description);
	if (!uuid_is_null(clock->uuid))
		print_uid(out, clock->uuid);
	if (clock->precision)
		fprintf(out, ",\"precision\":%" PRIu64, clock->precision);
	if (!clock->is_relative)
		print_text(out, "origin", "unix-epoch");
	if (clock->origin_name) {
		fputs(",\"origin\":{\"name\":", out);
		tsdl_print_string(out, clock->origin_name);
		print_text(out, "namespace", clock->origin_namespace);
		print_text(out, "uid", clock->origin_uid);
		fputc('}', out);
	}
	fprintf(out,
		",\"frequency\":%" PRIu64 ",\"offset-from-origin\":{\"seconds\":%" PRId64
		",\"cycles\":%" PRIu64 "}}\n",
		clock->frequency,
		clock->offset_seconds + (int64_t)(clock->offset_cycles / clock->frequency),
		clock->offset_cycles % clock->frequency);
}

static void print_stream(FILE *out, const struct ctf_stream_class *stream)
{
	open_fragment(out, "data-stream-class");
	fprintf(out, ",\"id\":%" PRIu64, stream->id);
	print_text(out, "default-clock-class-id",
		   stream->clock ? stream->clock->name : CTF_CLOCK_NAME);
	print_scope(out, "packet-context-field-class", stream->packet_context, 2);
	print_scope(out, "event-record-header-field-class", stream->event_header, CTF_MAX_NESTING);
	print_scope(out, "event-record-common-context-field-class", stream->event_context, 0);
	fputs("}\n", out);
}

static void print_event_attributes(FILE *out, const struct ctf_event_class *event)
{
	const char *level = NULL;

	for (int i = 0; ctf2_log_levels[i]; i++)
		level = i == event->log_level ? ctf2_log_levels[i] : level;
	fputs(",\"attributes\":{\"" CTF2_LTTNG_NAMESPACE "\":{", out);
	if (level)
		fprintf(out, "\"log-level\":\"%s\"%s", level, event->uri ? "," : "");
	if (event->uri) {
		fputs("\"emf-uri\":", out);
		tsdl_print_string(out, event->uri);
	}
	if (!level && event->log_level != CTF_NO_LOG_LEVEL)
		fprintf(out, "},\"" CTF2_OWN_NAMESPACE "\":{\"log-level\":%d", event->log_level);
	fputs("}}", out);
}

static void print_event(FILE *out, const struct ctf_event_class *event)
{
	open_fragment(out, "event-record-class");
	print_text(out, "name", event->name);
	fprintf(out, ",\"id\":%" PRIu64 ",\"data-stream-class-id\":%" PRIu64, event->id,
		event->stream_id);
	if (event->uri || event->log_level != CTF_NO_LOG_LEVEL)
		print_event_attributes(out, event);
	print_scope(out, "specific-context-field-class", event->context, 0);
	print_scope(out, "payload-field-class", event->fields, 0);
	fputs("}\n", out);
}

const struct ctf_printer ctf2_printer = { print_trace, print_clock, print_stream, print_event };
