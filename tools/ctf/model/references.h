/* Finds the field that a tag or a length is taken from, by a path of TSDL or a field location. */
#ifndef LTTCTF_CTF_MODEL_REFERENCES_H
#define LTTCTF_CTF_MODEL_REFERENCES_H

#include "tools/ctf/model/planner-state.h"

/* Returns that field's step, which then has a register. `frame` is the type around the referrer. */
struct ctf_step *ctf_resolve_reference(struct ctf_planner *planner, const struct ctf_frame *frame,
				       const struct ctf_type *referrer);

#endif
