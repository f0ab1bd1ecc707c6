/* Makes the decoding plan of each scope, and ties each tag or length to the field that has it. */
#ifndef LTTCTF_CTF_MODEL_PLANNER_H
#define LTTCTF_CTF_MODEL_PLANNER_H

#include "tools/ctf/model/planner-state.h"

struct ctf_planner ctf_planner_start(struct ctf_metadata *metadata, struct ctf_error *error,
				     size_t text_length);

/* Returns the metadata, or frees it and returns NULL. */
struct ctf_metadata *ctf_planner_finish(struct ctf_planner *planner, bool is_valid);

/* Plan the scopes in decoding order, since each may refer to those before. `type` may be NULL. */
struct ctf_plan ctf_plan_scope(struct ctf_planner *planner, enum ctf_scope scope,
			       const struct ctf_type *type);

#endif
