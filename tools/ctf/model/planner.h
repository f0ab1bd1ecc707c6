/* Makes the decoding plan of each scope, and ties each tag or length to the field that has it. */
#ifndef LTTCTF_CTF_MODEL_PLANNER_H
#define LTTCTF_CTF_MODEL_PLANNER_H

#include "tools/ctf/model/error.h"
#include "tools/ctf/model/metadata.h"

struct ctf_planner {
	struct ctf_metadata *metadata;
	struct ctf_error *error;
	unsigned int line; /* of the block that is being planned, for errors */
	struct ctf_plan plans[CTF_SCOPE_COUNT]; /* the latest of each scope */
	const char *clock; /* whose fields set the time; without one, those named `timestamp` do */
	enum ctf_scope scope;
	struct arena scratch;
	struct ctf_step *steps;
	size_t capacity;
	size_t work; /* done so far, which is limited */
	size_t max_steps;
};

struct ctf_planner ctf_planner_start(struct ctf_metadata *metadata, struct ctf_error *error,
				     size_t text_length);

/* Returns the metadata, or frees it and returns NULL. */
struct ctf_metadata *ctf_planner_finish(struct ctf_planner *planner, bool is_valid);

/* Plan the scopes in decoding order, since each may refer to those before. `type` may be NULL. */
struct ctf_plan ctf_plan_scope(struct ctf_planner *planner, enum ctf_scope scope,
			       const struct ctf_type *type);

#endif
