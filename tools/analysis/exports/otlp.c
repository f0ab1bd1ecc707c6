/* otlp: spans in OpenTelemetry's JSON encoding. Each line is the body of one export request. */
#include <math.h>

#include "tools/analysis/exports/export.h"
#include "tools/analysis/exports/otlp-ids.h"
#include "tools/analysis/pass/fields.h"
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/print/text-value.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/json.h"

/* The Collector's file receiver takes lines of up to 1 MiB. */
#define LINE_SIZE (512 << 10)
#define SPAN_KIND_INTERNAL 1

struct otlp {
	struct analysis *analysis;
	struct exporter *exporter;
	struct otlp_family family;
	const struct process *process; /* whose resource is open, or NULL */
	struct buffer text;
	struct map stack_texts;
	uint64_t written;
	uint64_t left_out;
};

/* Protobuf's JSON has integers of 64 bits as strings. */
static void add_integer(struct buffer *out, const char *key, int64_t number)
{
	json_add_key(out, key);
	buffer_add_byte(out, '"');
	format_signed(out, number);
	buffer_add_byte(out, '"');
}

static void add_id(struct buffer *out, const char *key, __uint128_t id, int digits)
{
	json_add_key(out, key);
	buffer_add_byte(out, '"');
	while (digits--)
		buffer_add_byte(out, "0123456789abcdef"[id >> 4 * digits & 15]);
	buffer_add_byte(out, '"');
}

static void open_attribute(struct buffer *out, const char *name)
{
	json_open_object(out, NULL);
	json_add_text(out, "key", name);
	json_open_object(out, "value");
}

static void add_text_attribute(struct buffer *out, const char *name, const char *text)
{
	if (!text || !*text)
		return;
	open_attribute(out, name);
	json_add_text(out, "stringValue", text);
	buffer_add_text(out, "}}");
}

static void add_id_attribute(struct buffer *out, const char *name, int64_t id)
{
	if (id < 0)
		return;
	open_attribute(out, name);
	add_integer(out, "intValue", id);
	buffer_add_text(out, "}}");
}

static void add_field(struct otlp *otlp, const char *name, const struct ctf_value *value);

/* What OTLP has no type for, such as an address or a label, is text as `print` shows it. */
static void add_value(struct otlp *otlp, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;
	struct buffer *out = &otlp->exporter->out;
	double real = type->kind == CTF_FLOAT ? ctf_value_double(value) : 0;

	if (type->kind == CTF_INTEGER && type->integer.size <= 64 && type->integer.base != 16 &&
	    (type->integer.is_signed || value->bits <= INT64_MAX)) {
		add_integer(out, "intValue", (int64_t)value->bits);
	} else if (!isfinite(real)) {
		json_add_text(out, "doubleValue",
			      isnan(real) ? "NaN" :
			      real > 0	  ? "Infinity" :
					    "-Infinity");
	} else if (type->kind == CTF_FLOAT) {
		json_add_key(out, "doubleValue");
		format_real(out, value);
	} else if (type->kind == CTF_ARRAY && !ctf_is_text(type)) {
		buffer_add_text(out, "\"arrayValue\":{\"values\":[");
		for (uint64_t i = 0; i < value->count; i++) {
			struct ctf_value element = ctf_value_element(value, i);

			json_open_object(out, NULL);
			add_value(otlp, &element);
			json_close_object(out);
		}
		buffer_add_text(out, "]}");
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		buffer_add_text(out, "\"kvlistValue\":{\"values\":[");
		if (type->kind == CTF_VARIANT)
			add_field(otlp, type->compound.fields[value->count].name, value->items);
		for (size_t i = 0; type->kind == CTF_STRUCT && i < value->count; i++)
			add_field(otlp, type->compound.fields[i].name, &value->items[i]);
		buffer_add_text(out, "]}");
	} else {
		otlp->text.size = 0;
		if (ctf_is_text(type) && !ctf_text_is_raw(type))
			buffer_add(&otlp->text, value->bytes, ctf_value_text_length(value));
		else
			text_add_value(&otlp->text, value);
		buffer_add_byte(&otlp->text, '\0');
		json_add_text(out, "stringValue", otlp->text.data);
	}
}

static void add_field(struct otlp *otlp, const char *name, const struct ctf_value *value)
{
	open_attribute(&otlp->exporter->out, name);
	add_value(otlp, value);
	buffer_add_text(&otlp->exporter->out, "}}");
}

static void end_line(struct otlp *otlp)
{
	if (otlp->process)
		buffer_add_text(&otlp->exporter->out, "]}]}]}\n");
	otlp->process = NULL;
	exporter_flush(otlp->exporter);
}

static void open_resource(struct otlp *otlp, const struct process *process)
{
	struct buffer *out = &otlp->exporter->out;

	buffer_add_text(out, otlp->process ? "]}]}," : "{\"resourceSpans\":[");
	buffer_add_text(out, "{\"resource\":{\"attributes\":[");
	add_text_attribute(out, "service.name", *process->name ? process->name : "unknown_service");
	add_text_attribute(out, "host.name", process->host);
	add_id_attribute(out, "process.pid", process->pid);
	buffer_add_text(
		out,
		"]},\"scopeSpans\":[{\"scope\":{\"name\":\"lttctf\",\"version\":\"" PACKAGE_VERSION
		"\"},\"spans\":[");
	otlp->process = process;
}

/* `event` is the span's end, or NULL if it has none. */
static void add_attributes(struct otlp *otlp, const struct span_state *span,
			   const struct event *event)
{
	struct field_list fields = event ? fields_of_event(event) : fields_of_span(span);
	struct buffer *out = &otlp->exporter->out;
	const struct ctf_value *value;
	const char *name;

	json_open_array(out, "attributes");
	while (!span->label->function && (value = fields_next(&fields, &name)))
		add_field(otlp, name, value);
	add_id_attribute(out, "thread.id", span->thread->tid);
	add_text_attribute(out, "thread.name", span->thread->name);
	if (span->stack) {
		char **text = map_get(&otlp->stack_texts, KEY(span->stack));

		add_text_attribute(out, "code.stacktrace",
				   *text ?: (*text = stack_to_text(span->stack, SIZE_MAX)));
	}
	if (!event) {
		open_attribute(out, "lttctf.unfinished");
		json_add_bool(out, "boolValue", true);
		buffer_add_text(out, "}}");
	}
	json_close_array(out);
}

static void close_span(struct otlp *otlp, const struct span_state *span, const struct event *event,
		       int64_t end)
{
	const struct otlp_ids ids = otlp_ids_end(&otlp->family, span);
	const int64_t begin = span->begin > 0 ? span->begin : 0;
	struct buffer *out = &otlp->exporter->out;

	if (!otlp_has_span(span))
		return;
	if (otlp->process != span->thread->process)
		open_resource(otlp, span->thread->process);
	json_open_object(out, NULL);
	add_id(out, "traceId", ids.trace, 32);
	add_id(out, "spanId", ids.span, 16);
	if (ids.parent)
		add_id(out, "parentSpanId", ids.parent, 16);
	json_add_text(out, "name", span->label->text);
	json_add_number(out, "kind", SPAN_KIND_INTERNAL);
	add_integer(out, "startTimeUnixNano", begin);
	add_integer(out, "endTimeUnixNano", end > begin ? end : begin);
	add_attributes(otlp, span, event);
	json_close_object(out);
	otlp->written++;
	if (out->size >= LINE_SIZE)
		end_line(otlp);
}

static void on_event(void *state, const struct event *event)
{
	struct otlp *otlp = state;

	if (event->class->role == SPAN_BEGIN)
		otlp_ids_begin(&otlp->family, otlp->analysis, event->span);
	else if (event->span)
		close_span(otlp, event->span, event, event->time);
	else
		otlp->left_out += event->is_counted && !event->class->span.is_outside;
}

static void on_unfinished(void *state, struct thread *thread, bool is_last)
{
	const struct span_state *span = innermost_span(thread);

	close_span(state, span, NULL, is_last ? span_final_time(span) : span->begin);
}

static void free_otlp(void *state)
{
	struct otlp *otlp = state;
	char **text;

	MAP_FOR_EACH(text, &otlp->stack_texts)
		free(*text);
	map_free(&otlp->stack_texts);
	otlp_family_free(&otlp->family);
	free(otlp->text.data);
}

static const struct analyzer analyzer = {
	.size = sizeof(struct otlp),
	.classify = classify_spans,
	.event = on_event,
	.unfinished = on_unfinished,
	.free = free_otlp,
	.follows_spans_to_end = true,
};

static char *start(struct exporter *exporter)
{
	((struct otlp *)analysis_add(&exporter->analysis, &analyzer))->exporter = exporter;
	return NULL;
}

static char *finish(struct exporter *exporter)
{
	struct otlp *otlp = analysis_add(&exporter->analysis, &analyzer);
	uint64_t bad_ids = otlp->family.bad_ids;

	if (!otlp->written)
		return xstrdup(
			"otlp holds only spans, and these events have none; `--format jsonl` gives every event");
	end_line(otlp);
	if (otlp->left_out)
		say("left out %s %s no beginning in the trace", format_count(otlp->left_out).text,
		    plural(otlp->left_out, "span that has", "spans that have"));
	if (bad_ids)
		say("ignored %s %s of trace_id or parent_span_id; they need 32 and 16 hexadecimal digits, not all zero",
		    format_count(bad_ids).text, plural(bad_ids, "value", "values"));
	return NULL;
}

const struct export_format otlp_format = {
	.name = "otlp",
	.extensions = ".otlp .otlp.json .otlp.jsonl ",
	.start = start,
	.finish = finish,
};
