#include "tools/ctf/model/planner.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/model/references.h"
#include "tools/ctf/model/value.h"

static uint32_t add_step(struct ctf_planner *planner, enum ctf_step_code code,
			 const struct ctf_type *type)
{
	struct ctf_plan *plan = &planner->plans[planner->scope];

	ctf_count_work(planner, CTF_WORK_PER_STEP);
	plan->steps = planner->steps =
		xgrow(planner->steps, &planner->capacity, plan->count + 1, sizeof(*plan->steps));
	plan->steps[plan->count] = (struct ctf_step){
		.code = code, .align_mask = type ? ctf_stored_alignment(type) - 1 : 0, .type = type
	};
	return plan->count++;
}

static uint8_t roles_of(const struct ctf_planner *planner, const struct ctf_type *type,
			const char *name)
{
	const struct ctf_type *integer = ctf_integer_of(type);
	bool in_header = planner->scope == CTF_EVENT_HEADER;

	if (planner->metadata->is_ctf2)
		return in_header ? type->roles : 0;
	if (!integer || planner->scope < CTF_EVENT_HEADER)
		return 0;
	if (in_header && strcmp(name, "id") == 0)
		return CTF_ROLE_EVENT_ID;
	if (integer->integer.clock)
		return planner->clock && strcmp(integer->integer.clock, planner->clock) == 0 ?
			       CTF_ROLE_TIME :
			       0;
	return in_header && strcmp(name, "timestamp") == 0 ? CTF_ROLE_TIME : 0;
}

static void plan_number(struct ctf_planner *planner, const struct ctf_type *type, const char *name)
{
	unsigned int size = type->stored.size ?: ctf_number_size(type);
	bool is_word = type->align % 8 == 0 && !ctf_is_big_endian(type) && !type->stored.form;
	uint32_t at = add_step(planner, is_word ? CTF_STEP_WORD : CTF_STEP_BITS, type);
	struct ctf_step *step = &planner->steps[at];

	step->size = size;
	step->is_signed = ctf_is_signed(type);
	if (type->stored.form == CTF_STORED_LEB128)
		step->code = CTF_STEP_LEB128;
	if (size > 64)
		step->code = type->stored.form ? CTF_STEP_WIDE_CHANGED : CTF_STEP_WIDE;
	else
		step->roles = roles_of(planner, type, name);
}

static void plan_type(struct ctf_planner *planner, const struct ctf_frame *outer,
		      const struct ctf_type *type, const char *name);

static uint64_t length_from_env(struct ctf_planner *planner, const struct ctf_type *type,
				const char *name)
{
	const struct ctf_env_entry *entry = ctf_metadata_env(planner->metadata, name);

	ctf_count_work(planner, planner->metadata->env_count);
	if (!entry || entry->text || entry->number < 0)
		ctf_fail(planner->error, type->reference->line,
			 "`%s` is not a number in env, or is negative", name);
	type->reference->is_resolved = true;
	planner->metadata->referenced_scopes |= 1U << CTF_ENV_SCOPE;
	return entry->number;
}

static void plan_array(struct ctf_planner *planner, const struct ctf_frame *outer,
		       const struct ctf_type *type)
{
	const char *path = type->array.length_field;
	bool is_packed = ctf_array_is_packed(type);
	uint64_t length = type->array.length;
	struct ctf_frame frame = { outer, 0 };
	uint32_t reg = 0;
	uint32_t repeat;

	if (path && !type->reference->names && ctf_scope_of_path(path, NULL) == CTF_ENV_SCOPE)
		length = length_from_env(planner, type, path + strlen("env."));
	else if (path)
		reg = ctf_resolve_reference(planner, outer, type)->reg;
	frame.step = add_step(planner, is_packed ? CTF_STEP_PACKED_ARRAY : CTF_STEP_ARRAY, type);
	planner->steps[frame.step].reg = reg;
	planner->steps[frame.step].length = length;
	planner->steps[frame.step].size = type->array.element->stored.form == CTF_STORED_LEB128 ?
						  8 :
						  ctf_number_size(type->array.element);
	if (is_packed && !type->array.element->roles)
		return;
	plan_type(planner, &frame, type->array.element, "");
	repeat = add_step(planner, CTF_STEP_REPEAT, NULL);
	planner->steps[repeat].next = frame.step + 1;
}

static void plan_wide_text(struct ctf_planner *planner, const struct ctf_frame *outer,
			   const struct ctf_type *type)
{
	const struct ctf_type *bytes = type->stored.bytes;
	uint32_t reg =
		bytes && bytes->reference ? ctf_resolve_reference(planner, outer, bytes)->reg : 0;
	uint32_t at = add_step(planner, CTF_STEP_WIDE_TEXT, type);

	planner->steps[at].reg = reg;
	planner->steps[at].length = bytes ? bytes->array.length : 0;
}

static void plan_optional(struct ctf_planner *planner, const struct ctf_frame *outer,
			  const struct ctf_type *type)
{
	static const struct ctf_choice when_true = { .values = { .low = 1, .high = 1 } };
	uint32_t reg = ctf_resolve_reference(planner, outer, type)->reg;
	const struct ctf_frame frame = { outer, add_step(planner, CTF_STEP_OPTIONAL, type) };

	ctf_count_work(planner, type->reference->choice_count);
	planner->steps[frame.step].reg = reg;
	planner->steps[frame.step].choices = type->reference->choices ?: &when_true;
	planner->steps[frame.step].size = type->reference->choice_count ?: 1;
	plan_type(planner, &frame, type->compound.fields[0].type, "");
}

static void plan_variant(struct ctf_planner *planner, const struct ctf_frame *outer,
			 const struct ctf_type *type)
{
	const struct ctf_step tag = *ctf_resolve_reference(planner, outer, type);
	const struct ctf_frame frame = { outer, add_step(planner, CTF_STEP_VARIANT, type) };
	const struct ctf_choice *declared = type->reference->choices;
	size_t labels = declared ? type->reference->choice_count : tag.type->enumeration.count;
	uint32_t *starts =
		arena_alloc(&planner->scratch, (type->compound.count + 1) * sizeof(*starts));
	struct ctf_choice *choices;
	uint32_t count = 0;

	ctf_count_work(planner, labels * (type->compound.count + CTF_WORK_PER_STEP / 2));
	starts[0] = frame.step + 1;
	planner->steps[frame.step].reg = tag.reg;
	for (size_t i = 0; i < type->compound.count; i++) {
		plan_type(planner, &frame, type->compound.fields[i].type,
			  type->compound.fields[i].name);
		starts[i + 1] = add_step(planner, CTF_STEP_LEAVE, NULL) + 1;
	}
	for (size_t i = 1; i <= type->compound.count; i++)
		planner->steps[starts[i] - 1].next = starts[type->compound.count];

	choices = arena_alloc(&planner->metadata->arena, labels * sizeof(*choices));
	for (size_t i = 0; i < labels; i++) {
		struct ctf_choice choice =
			declared ? declared[i] :
				   ctf_choice_by_label(type, &tag.type->enumeration.mappings[i]);

		if (choice.option >= type->compound.count)
			continue;
		choice.step = starts[choice.option];
		choices[count++] = choice;
	}
	planner->steps[frame.step].choices = choices;
	planner->steps[frame.step].size = count;
}

static void plan_structure(struct ctf_planner *planner, const struct ctf_frame *outer,
			   const struct ctf_type *type)
{
	const struct ctf_frame frame = { outer, add_step(planner, CTF_STEP_STRUCT, type) };
	uint32_t leave;

	for (size_t i = 0; i < type->compound.count; i++)
		plan_type(planner, &frame, type->compound.fields[i].type,
			  type->compound.fields[i].name);
	leave = add_step(planner, CTF_STEP_LEAVE, NULL);
	planner->steps[leave].next = leave + 1;
}

static void check_roles(const struct ctf_planner *planner, const struct ctf_frame *frame,
			unsigned int roles, const char *name)
{
	static const unsigned int allowed[CTF_SCOPE_COUNT] = {
		[CTF_PACKET_HEADER] =
			CTF_ROLE_MAGIC | CTF_ROLE_UUID | CTF_ROLE_STREAM_ID | CTF_ROLE_INSTANCE_ID,
		[CTF_PACKET_CONTEXT] = CTF_ROLE_TIME | CTF_ROLE_END_TIME | CTF_ROLE_CONTENT_SIZE |
				       CTF_ROLE_PACKET_SIZE | CTF_ROLE_SEQUENCE_NUMBER |
				       CTF_ROLE_DISCARDED,
		[CTF_EVENT_HEADER] = CTF_ROLE_EVENT_ID | CTF_ROLE_TIME,
	};

	while (frame && planner->steps[frame->step].code != CTF_STEP_ARRAY)
		frame = frame->outer;
	if (frame || roles & ~allowed[planner->scope])
		ctf_fail(planner->error, planner->line,
			 "the field `%s` has a role that is not allowed in its place", name);
}

static void plan_type(struct ctf_planner *planner, const struct ctf_frame *outer,
		      const struct ctf_type *type, const char *name)
{
	const struct ctf_plan *plan = &planner->plans[planner->scope];
	uint32_t first = plan->count;

	if (type->roles)
		check_roles(planner, outer, type->roles, name);
	if (type->kind == CTF_STRUCT)
		plan_structure(planner, outer, type);
	else if (type->is_optional)
		plan_optional(planner, outer, type);
	else if (type->stored.form == CTF_STORED_WIDE_TEXT)
		plan_wide_text(planner, outer, type);
	else if (type->kind == CTF_VARIANT)
		plan_variant(planner, outer, type);
	else if (type->kind == CTF_ARRAY)
		plan_array(planner, outer, type);
	else if (type->kind == CTF_STRING)
		add_step(planner, CTF_STEP_STRING, type);
	else
		plan_number(planner, type, name);
	planner->steps[first].next = plan->count;
}

static bool is_flat(const struct ctf_plan *plan)
{
	for (uint32_t i = 1; i + 1 < plan->count; i++) {
		if (plan->steps[i].code > CTF_STEP_PACKED_ARRAY)
			return false;
	}
	return plan->count > 2 || (plan->count == 2 && plan->steps->type->kind == CTF_STRUCT);
}

struct ctf_planner ctf_planner_start(struct ctf_metadata *metadata, struct ctf_error *error,
				     size_t text_length)
{
	return (struct ctf_planner){ metadata, error,
				     .max_steps = CTF_MAX_PLAN_STEPS +
						  text_length / CTF_BYTES_PER_PLAN_STEP };
}

struct ctf_metadata *ctf_planner_finish(struct ctf_planner *planner, bool is_valid)
{
	arena_free(&planner->scratch);
	free(planner->steps);
	if (is_valid)
		return planner->metadata;
	ctf_metadata_free(planner->metadata);
	return NULL;
}

struct ctf_plan ctf_plan_scope(struct ctf_planner *planner, enum ctf_scope scope,
			       const struct ctf_type *type)
{
	struct ctf_plan *plan = &planner->plans[scope];

	planner->scope = scope;
	*plan = (struct ctf_plan){ 0 };
	if (type) {
		plan_type(planner, NULL, type, "");
		plan->steps = arena_copy(&planner->metadata->arena, planner->steps,
					 plan->count * sizeof(*plan->steps));
		plan->is_flat = is_flat(plan);
	}
	return *plan;
}
