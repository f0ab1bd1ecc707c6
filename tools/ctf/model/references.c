#include "tools/ctf/model/references.h"

#include <string.h>

/* Finds the step of a field that is fully planned. An unfinished one has no `next` yet. */
static struct ctf_step *follow_path(struct ctf_planner *planner, const struct ctf_plan *plan,
				    uint32_t at, const char *path)
{
	while (*path && at < plan->count) {
		const struct ctf_step *step = &plan->steps[at++];
		bool is_variant = step->code == CTF_STEP_VARIANT;
		size_t length = strcspn(path, ".");
		int index;

		if (step->code == CTF_STEP_ARRAY && !step->next)
			continue;
		if (step->code != CTF_STEP_STRUCT && (!is_variant || step->next))
			return NULL;
		ctf_count_work(planner, step->type->compound.count);
		index = ctf_field_index_as_spelled(step->type, path, length);
		for (; index > 0 && at < plan->count && plan->steps[at].next; index--)
			at = plan->steps[at].next + is_variant;
		if (index || (is_variant && at < plan->count && plan->steps[at].next))
			return NULL;
		path += length + (path[length] == '.');
	}
	return at < plan->count && plan->steps[at].next ? &plan->steps[at] : NULL;
}

static struct ctf_step *find_in_static_scope(struct ctf_planner *planner,
					     const struct ctf_frame *frame,
					     const struct ctf_type *owner, const char *path)
{
	const struct ctf_plan *plan = &planner->plans[planner->scope];
	struct ctf_step *target = NULL;

	for (; frame && !target; frame = frame->outer) {
		const struct ctf_type *type = plan->steps[frame->step].type;

		if (type->kind == CTF_STRUCT &&
		    (!owner || owner->compound.fields == type->compound.fields))
			target = follow_path(planner, plan, frame->step, path);
	}
	return target;
}

static struct ctf_step *find_target(struct ctf_planner *planner, const struct ctf_frame *frame,
				    const struct ctf_type *referrer, const char *path)
{
	struct ctf_metadata *metadata = planner->metadata;
	enum ctf_scope scope = ctf_scope_of_path(path, &path);
	struct ctf_step *target = NULL;

	if (scope == CTF_NO_SCOPE) {
		target = find_in_static_scope(planner, frame, referrer->reference->owner, path);
		metadata->has_shadowed_references |=
			target != find_in_static_scope(planner, frame, NULL, path);
		/* By section 6.2, a relative path may also name a field of an earlier scope. */
		for (scope = planner->scope; !target && scope > 0;)
			target = follow_path(planner, &planner->plans[--scope], 0, path);
	} else if (scope <= planner->scope) {
		target = follow_path(planner, &planner->plans[scope], 0, path);
	}
	if (target && scope != planner->scope)
		metadata->referenced_scopes |= 1U << scope;
	return target;
}

static const char *path_of(const struct ctf_type *referrer)
{
	return referrer->kind == CTF_ARRAY ? referrer->array.length_field : referrer->compound.tag;
}

static struct ctf_step *use_target(struct ctf_planner *planner, const struct ctf_type *referrer,
				   struct ctf_step *target)
{
	const char *problem = target ? ctf_reference_problem(referrer, target->type) :
				       "is not a field that comes earlier";

	if (!target || problem)
		ctf_fail(planner->error, referrer->reference->line, "`%s` %s", path_of(referrer),
			 problem);
	referrer->reference->is_resolved = true;
	if (!target->reg)
		target->reg = planner->metadata->register_count++;
	target->roles |= CTF_ROLE_REGISTER;
	return target;
}

/* A field location of CTF 2 that is being followed. */
struct search {
	struct ctf_planner *planner;
	const struct ctf_type *referrer;
	const struct ctf_plan *plan;
	struct ctf_step *found; /* the first, since each option of a variant may have one */
};

static void add_found(struct search *search, struct ctf_step *step)
{
	const struct ctf_plan *plan = search->plan;
	struct ctf_step *target = use_target(search->planner, search->referrer, step);
	uint32_t old = target->reg;

	search->found = search->found ?: target;
	if (old == search->found->reg)
		return;
	ctf_count_work(search->planner, plan->count);
	for (uint32_t i = 0; i < plan->count; i++) {
		if (plan->steps[i].reg == old)
			plan->steps[i].reg = search->found->reg;
	}
}

/* The step of the member, or one that is not planned yet. */
static uint32_t find_member(const struct search *search, uint32_t structure, const char *name)
{
	const struct ctf_plan *plan = search->plan;
	const struct ctf_type *type = plan->steps[structure].type;
	int index = ctf_field_index(type, name);
	uint32_t at = structure + 1;

	ctf_count_work(search->planner, type->compound.count);
	for (; index > 0 && at < plan->count && plan->steps[at].next; index--)
		at = plan->steps[at].next;
	return index ? plan->count : at;
}

static void follow_names(struct search *search, uint32_t at, const char *const *names, size_t count)
{
	const struct ctf_plan *plan = search->plan;
	struct ctf_step *step = at < plan->count ? &plan->steps[at] : NULL;
	int code = step ? step->code : -1;

	ctf_count_work(search->planner, 1);
	if (code == CTF_STEP_OPTIONAL || (code == CTF_STEP_ARRAY && !step->next)) {
		/* If it turns out to be absent, the decoder must forget what it last held. */
		step->roles |= step->next ? CTF_ROLE_REGISTER : 0;
		follow_names(search, at + 1, names, count);
	} else if (code == CTF_STEP_VARIANT && step->next) {
		for (at++; at < step->next; at = plan->steps[at].next + 1)
			follow_names(search, at, names, count);
	} else if (code == CTF_STEP_VARIANT) {
		for (at++; at < plan->count && plan->steps[at].next;)
			at = plan->steps[at].next + 1;
		follow_names(search, at, names, count);
	} else if (code == CTF_STEP_STRUCT && count) {
		follow_names(search, find_member(search, at, *names), names + 1, count - 1);
	} else {
		add_found(search, step && step->next && !count ? step : NULL);
	}
}

static const struct ctf_frame *nearest_structure(const struct ctf_planner *planner,
						 const struct ctf_frame *frame)
{
	while (frame && planner->steps[frame->step].code != CTF_STEP_STRUCT)
		frame = frame->outer;
	return frame;
}

static struct ctf_step *resolve_location(struct ctf_planner *planner, const struct ctf_frame *frame,
					 const struct ctf_type *referrer)
{
	const struct ctf_reference *location = referrer->reference;
	enum ctf_scope scope = location->origin == CTF_NO_SCOPE ? planner->scope : location->origin;
	struct search search = { planner, referrer, .plan = &planner->plans[scope] };
	const struct ctf_frame root = { 0 };
	size_t ups = 0;

	frame = location->origin == CTF_NO_SCOPE ? nearest_structure(planner, frame) : &root;
	for (; frame && !location->names[ups]; ups++)
		frame = nearest_structure(planner, frame->outer);
	if (!frame || scope > planner->scope)
		return use_target(planner, referrer, NULL);
	follow_names(&search, frame->step, location->names + ups, location->name_count - ups);
	if (scope != planner->scope)
		planner->metadata->referenced_scopes |= 1U << scope;
	return search.found;
}

struct ctf_step *ctf_resolve_reference(struct ctf_planner *planner, const struct ctf_frame *frame,
				       const struct ctf_type *referrer)
{
	if (referrer->reference->names)
		return resolve_location(planner, frame, referrer);
	return use_target(planner, referrer,
			  find_target(planner, frame, referrer, path_of(referrer)));
}
