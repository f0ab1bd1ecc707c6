#include <string.h>

#include "liblttctf/filter/filter.h"

struct binder {
	const char *at;
	const char *end;
	struct lttctf_filter_step step; /* the one being bound */
	const char *text;
	const struct lttctf_descriptor *event;
	struct lttctf_event_layout layout;
	struct lttctf_bound_step requirements[LTTCTF_MAX_RECORDED_FIELDS]; /* of one path */
	struct lttctf_bound_filter *filter;
	size_t max_steps;
	bool has_failed;
};

/* The daemon may be rewriting the code, so each step is read once and checked. */
static bool read_step(struct binder *binder)
{
	size_t left = (size_t)(binder->end - binder->at);

	binder->step.op = 0;
	if (left < sizeof(binder->step))
		return false;
	memcpy(&binder->step, binder->at, sizeof(binder->step));
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (binder->step.text_length > left - sizeof(binder->step)) {
		binder->step.op = 0;
		return false;
	}
	binder->text = binder->at + sizeof(binder->step);
	binder->at = binder->text + binder->step.text_length;
	return true;
}

static void append_step(struct binder *binder, struct lttctf_bound_step step)
{
	struct lttctf_bound_filter *filter = binder->filter;
	size_t count = 1 + lttctf_steps_for_text(step.text_length);

	if (count > binder->max_steps - filter->step_count) {
		binder->has_failed = true;
		return;
	}
	filter->steps[filter->step_count] = step;
	if (step.text_length)
		memcpy(&filter->steps[filter->step_count + 1], binder->text, step.text_length);
	filter->step_count += count;
}

static bool is_named(const struct binder *binder, const char *name, const char *suffix)
{
	size_t length = strlen(name);

	return length + strlen(suffix) == binder->step.text_length &&
	       memcmp(name, binder->text, length) == 0 &&
	       memcmp(suffix, binder->text + length, strlen(suffix)) == 0;
}

/* Searches the fields from `first` up to `end`. `ordinal` gets the field's position among them. */
static const struct lttctf_field *find_field(const struct binder *binder, size_t first, size_t end,
					     const char *suffix, uint64_t *ordinal)
{
	const struct lttctf_field *fields = binder->layout.fields;

	for (*ordinal = 0; first < end; first = fields[first].next, ++*ordinal) {
		if (is_named(binder, fields[first].name, suffix))
			return &fields[first];
	}
	return NULL;
}

static struct lttctf_bound_step load_step_for(const struct binder *binder,
					      const struct lttctf_field *field)
{
	struct lttctf_bound_step step = { LTTCTF_OP_LOAD, field->slot,
					  .type = field->element ?: field->type };

	if (field->type == LTTCTF_TYPE_ENUM) {
		step.op = LTTCTF_OP_LOAD_ENUM;
		step.operand = (uint64_t)field->count << 32 |
			       (uint64_t)(field->labels - (const char *)binder->event);
	} else if (field->type == LTTCTF_TYPE_TEXT) {
		step.op = LTTCTF_OP_LOAD_TEXT;
	} else if (lttctf_type_is_list(field->type) || lttctf_type_holds_fields(field->type)) {
		step.op = LTTCTF_OP_UNKNOWN;
	}
	return step;
}

static bool has_elements(const struct lttctf_field *field)
{
	return field && lttctf_type_is_list(field->type) && field->element;
}

/* Binds a name with its members and elements, and leaves the step after them in the binder. */
static void bind_path(struct binder *binder)
{
	struct lttctf_bound_step *requirements = binder->requirements;
	struct lttctf_bound_step load = { .op = LTTCTF_OP_UNKNOWN };
	const struct lttctf_field *field = NULL;
	size_t end = binder->layout.field_count;
	size_t required = 0;
	size_t first = 0;
	uint64_t ordinal;

	do {
		const struct lttctf_field *outer = field;

		load = (struct lttctf_bound_step){ .op = LTTCTF_OP_UNKNOWN };
		field = NULL;
		if (binder->step.op == LTTCTF_OP_ELEMENT) {
			if (has_elements(outer))
				load = (struct lttctf_bound_step){ LTTCTF_OP_LOAD_ELEMENT,
								   outer->slot, outer->element,
								   .operand =
									   binder->step.operand };
		} else if ((field = find_field(binder, first, end, "", &ordinal))) {
			load = load_step_for(binder, field);
			if (outer && outer->type == LTTCTF_TYPE_VARIANT)
				requirements[required++] =
					(struct lttctf_bound_step){ LTTCTF_OP_REQUIRE, outer->slot,
								    .operand = ordinal };
		} else if (has_elements(outer = find_field(binder, first, end, LTTCTF_LENGTH_SUFFIX,
							   &ordinal))) {
			load = (struct lttctf_bound_step){ LTTCTF_OP_LOAD_LENGTH, outer->slot,
							   .type = outer->element };
		}
		first = field ? (size_t)(field - binder->layout.fields) + 1 : 0;
		end = field ? field->next : 0;
	} while (read_step(binder) &&
		 (binder->step.op == LTTCTF_OP_MEMBER || binder->step.op == LTTCTF_OP_ELEMENT));
	binder->filter->reads_fields |= load.op != LTTCTF_OP_UNKNOWN;
	append_step(binder, load);
	for (size_t i = 0; i < required; i++)
		append_step(binder, requirements[i]);
}

static bool is_known_op(uint8_t op)
{
	return (op >= LTTCTF_OP_INTEGER && op <= LTTCTF_OP_PROCNAME) ||
	       (op >= LTTCTF_OP_MEMBER && op <= LTTCTF_OP_NOT) ||
	       (op >= LTTCTF_OP_OR && op <= LTTCTF_OP_AT_LEAST);
}

static bool bind_steps(struct binder *binder, const struct lttctf_filter_context *context)
{
	int depth = 0;

	read_step(binder);
	while (is_known_op(binder->step.op)) {
		struct lttctf_filter_step *step = &binder->step;

		depth += lttctf_filter_stack_effect(step->op);
		if (depth < 1 || depth > LTTCTF_FILTER_MAX_DEPTH)
			return false;
		if (step->op == LTTCTF_OP_FIELD) {
			bind_path(binder);
			continue;
		}
		if (step->op >= LTTCTF_OP_PID && step->op <= LTTCTF_OP_PROCNAME)
			step->operand = (uintptr_t)context;
		append_step(binder,
			    (struct lttctf_bound_step){ step->op, .text_length = step->text_length,
							.operand = step->operand });
		read_step(binder);
	}
	return !binder->step.op && binder->at == binder->end && depth == 1 && !binder->has_failed;
}

bool lttctf_filter_bind(struct lttctf_bound_filter *filter, size_t max_steps, const char *code,
			size_t size, const struct lttctf_descriptor *event,
			const struct lttctf_filter_context *context)
{
	/* The process lock guards it, which spares the stack. */
	static struct binder binder;

	binder = (struct binder){ code, code + size, .event = event, .filter = filter,
				  .max_steps = max_steps };
	if (size && (!lttctf_descriptor_parse(event, event->size, &binder.layout) ||
		     !bind_steps(&binder, context)))
		return false;
	lttctf_filter_make_table(filter);
	return true;
}
