#include "tools/ctf/model/fast-paths.h"

/* Enough for any real event, and it bounds the work for each. */
#define MAX_STEPS 256

static bool is_plain_unsigned(const struct ctf_step *step, unsigned int roles)
{
	return step->code <= CTF_STEP_BITS && step->roles == roles && !step->is_signed &&
	       !ctf_is_big_endian(step->type) && !ctf_integer_of(step->type)->integer.unit &&
	       !step->type->stored.form;
}

/* struct { enum id; variant <id> { struct { timestamp; } compact; ... } v; }, packed in bytes. */
static void find_compact_header(const struct ctf_metadata *metadata, struct ctf_stream_plan *stream)
{
	const struct ctf_step *steps = stream->event_header.steps;
	const struct ctf_step *compact;
	const struct ctf_choice *choice;
	unsigned int bits;

	if (!steps || metadata->referenced_scopes & 1U << CTF_EVENT_HEADER ||
	    steps[0].type->compound.count != 2 || steps[0].align_mask != 7 ||
	    !is_plain_unsigned(&steps[1], CTF_ROLE_EVENT_ID | CTF_ROLE_REGISTER) ||
	    steps[2].code != CTF_STEP_VARIANT || steps[2].reg != steps[1].reg)
		return;
	choice = &steps[2].choices[0];
	compact = &steps[choice->step];
	if (choice->values.low != 0 || compact->code != CTF_STEP_STRUCT ||
	    compact->type->compound.count != 1 || steps[1].size & compact->align_mask ||
	    compact->align_mask > 7 || !is_plain_unsigned(&compact[1], CTF_ROLE_TIME))
		return;
	bits = steps[1].size + compact[1].size;
	if (bits <= 64 && bits % 8 == 0)
		stream->compact = (struct ctf_compact_header){ choice->values.high + 1,
							       steps[1].size, compact[1].size };
}

static bool is_whole_bytes(const struct ctf_step *step)
{
	if (step->code == CTF_STEP_STRUCT || step->code == CTF_STEP_LEAVE)
		return step->align_mask <= 7;
	return step->code <= CTF_STEP_PACKED_ARRAY && step->align_mask == 7 && step->size % 8 == 0;
}

/* Returns the step that later fields add to, or NULL if the plan cannot be skipped this way. */
static struct ctf_skip_step *add_skip_steps(const struct ctf_plan *plan, struct ctf_skip_step *skip)
{
	if (!skip || plan->count > MAX_STEPS)
		return NULL;
	for (uint32_t i = 0; i < plan->count; i++) {
		const struct ctf_step *step = &plan->steps[i];
		bool is_array = step->code == CTF_STEP_PACKED_ARRAY;

		if (!is_whole_bytes(step) || (is_array && step->length > UINT16_MAX) ||
		    (step->roles && !is_plain_unsigned(step, CTF_ROLE_REGISTER)))
			return NULL;
		skip->bytes += (is_array ? step->length : 1) * step->size / 8;
		if (step->code == CTF_STEP_STRING)
			skip->kind = CTF_SKIP_STRING;
		else if (step->reg)
			skip->kind = is_array ? CTF_SKIP_SEQUENCE : CTF_SKIP_LENGTH;
		else
			continue;
		skip->size = step->size / 8;
		skip->reg = step->reg;
		*++skip = (struct ctf_skip_step){ 0 };
	}
	return skip;
}

void ctf_find_fast_paths(struct ctf_metadata *metadata, struct ctf_stream_plan *stream)
{
	find_compact_header(metadata, stream);
	for (size_t i = 0; i < stream->event_count; i++) {
		struct ctf_event_plan *event = &metadata->events[stream->events[i].index];
		struct ctf_skip_step skips[3 * MAX_STEPS + 1];
		struct ctf_skip_step *last = skips;

		*last = (struct ctf_skip_step){ 0 };
		last = add_skip_steps(&stream->event_context, last);
		last = add_skip_steps(&event->context, last);
		last = add_skip_steps(&event->fields, last);
		if (last)
			event->skip_steps = arena_copy(&metadata->arena, skips,
						       (last + 1 - skips) * sizeof(*last));
	}
}
