/* The state of planning, which the planner shares with the resolving of references. */
#ifndef LTTCTF_CTF_MODEL_PLANNER_STATE_H
#define LTTCTF_CTF_MODEL_PLANNER_STATE_H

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

/* Work is counted in comparisons of names, which a small text could multiply without bound. */
#define CTF_WORK_PER_STEP 256

/* A compound type whose steps are being made. */
struct ctf_frame {
	const struct ctf_frame *outer;
	uint32_t step;
};

static inline void ctf_count_work(struct ctf_planner *planner, size_t amount)
{
	planner->work += amount;
	if (planner->work > planner->max_steps * CTF_WORK_PER_STEP)
		ctf_fail(planner->error, planner->line,
			 "the types expand to more than the limit of %zu fields",
			 planner->max_steps);
}

#endif
