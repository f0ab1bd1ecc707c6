#include "tools/symbols/stack-text.h"

#include <ctype.h>

#include "tools/common/prefix.h"
#include "tools/text/json.h"

#define ANONYMOUS "(anonymous namespace)::"

static bool is_in_identifier(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_' || letter & 0x80;
}

/* An operator's brackets are part of its name. Returns 0 if none starts at `text`. */
static size_t operator_length(const char *function, const char *text)
{
	size_t length = strlen("operator");

	if (!starts_with(text, "operator") || is_in_identifier(text[length]) ||
	    (text > function && is_in_identifier(text[-1])))
		return 0;
	return length + (starts_with(text + length, "()") ? 2 : strspn(text + length, "<>=-"));
}

/* Not the end of a function type's arrow, which Rust's older mangling spells with a dot. */
static bool closes_angle(const char *at)
{
	return *at == '>' && !((at[-1] == '-' || at[-1] == '.') && at[-2] == ' ');
}

/* In <Store<T> as Fill>::fill::<u8>, the outer brackets are part of the path, and the others go. */
static void add_rust_path(struct buffer *out, const char *function)
{
	unsigned int depth = 0;

	for (const char *at = function; *at; at++) {
		if (depth) {
			depth += *at == '<';
			depth -= closes_angle(at);
		} else if (starts_with(at, "::<") && !starts_with(at, "::<impl ")) {
			depth++;
			at += strlen("::");
		} else if (*at == '<' && at > function && is_in_identifier(at[-1])) {
			depth++;
		} else {
			buffer_add_byte(out, *at);
		}
	}
}

static void add_cxx_name(struct buffer *out, const char *function)
{
	size_t start = out->size;
	bool is_operator = false;
	unsigned int depth = 0;

	for (const char *at = function; *at; at++) {
		size_t kept = operator_length(function, at);

		if (kept) {
			buffer_add(out, at, depth ? 0 : kept);
			is_operator |= !depth;
			at += kept - 1;
		} else if (starts_with(at, ANONYMOUS)) {
			at += strlen(ANONYMOUS) - 1;
		} else if (*at == '<' || *at == '(') {
			depth++;
		} else if (depth) {
			depth -= closes_angle(at) || *at == ')';
		} else if (*at == ' ' && at > function && at[-1] == ')') {
			/* A qualifier, or a clone's mark. A local class may follow. */
			at += strcspn(at, ":") - 1;
		} else if (*at == ' ' && !is_operator) {
			out->size = start; /* That was a template's return type. */
		} else {
			buffer_add_byte(out, *at);
		}
	}
}

void stack_add_short_name(struct buffer *out, const char *function)
{
	size_t start = out->size;

	/* Go's main.(*T).f is short already. Other Rust names are shortened rightly as C++. */
	if (strstr(function, ".("))
		buffer_add_text(out, function);
	else if (function[0] == '<' || strstr(function, "::<"))
		add_rust_path(out, function);
	else
		add_cxx_name(out, function);
	if (out->size == start)
		buffer_add_text(out, function);
}

void stack_add_function(struct buffer *out, const struct frame *frame)
{
	if (frame->function) {
		if (frame->location->module)
			stack_add_short_name(out, frame->function);
		else /* The names of generated code follow no language's rules. */
			buffer_add_text(out, frame->function);
		return;
	}
	if (frame->location->module) {
		buffer_add_text(out, frame->location->module->name);
		buffer_add_byte(out, '+');
	}
	format_in_base(out, frame->location->address, 16);
}

/* Nameless frames in a row share their module's name. */
static void add_frame(struct buffer *out, const struct frame *frame, const struct frame *before)
{
	if (before && !before->function && !frame->function && frame->location->module &&
	    frame->location->module == before->location->module) {
		buffer_add_byte(out, '+');
		format_in_base(out, frame->location->address, 16);
	} else {
		stack_add_function(out, frame);
	}
	if (!frame->file || !frame->line)
		return;
	buffer_add_byte(out, ' ');
	buffer_add_text(out, basename(frame->file));
	buffer_add_byte(out, ':');
	format_unsigned(out, frame->line);
}

char *stack_to_text(const struct stack *stack, size_t max)
{
	const struct frame *before = NULL;
	bool is_cut = stack->is_truncated;
	struct buffer text = { 0 };
	size_t shown = 0;

	for (size_t i = 0; i < stack->count; i++) {
		size_t count = 1;
		const struct frame *frames =
			shown < max ? location_frames(stack->locations[i], &count) : NULL;

		for (size_t j = 0; j < count; j++) {
			is_cut |= shown == max;
			if (shown == max)
				break;
			buffer_add_text(&text, shown++ ? STACK_SEPARATOR : "");
			add_frame(&text, &frames[j], before);
			before = &frames[j];
		}
	}
	if (is_cut)
		buffer_add_text(&text, shown ? STACK_SEPARATOR "..." : "...");
	buffer_add_byte(&text, '\0');
	return text.data;
}

static void add_json_frame(struct buffer *out, const struct frame *frame)
{
	json_open_object(out, NULL);
	json_add_text(out, "function", frame->function);
	json_add_text(out, "file", frame->file);
	json_add_number(out, "line", frame->line);
	json_add_bool(out, "inlined", frame->is_inlined);
	json_add_text(out, "module",
		      frame->location->module ? frame->location->module->path : NULL);
	json_add_number(out, "address", frame->location->address);
	json_close_object(out);
}

void stack_add_json(struct buffer *out, const struct stack *stack)
{
	json_open_array(out, NULL);
	for (size_t i = 0; stack && i < stack->count; i++) {
		size_t count;
		const struct frame *frames = location_frames(stack->locations[i], &count);

		for (size_t j = 0; j < count; j++)
			add_json_frame(out, &frames[j]);
	}
	json_close_array(out);
}
