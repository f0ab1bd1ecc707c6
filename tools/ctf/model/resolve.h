/* Joins parsed events to their streams, finds the standard fields, and makes every plan. */
#ifndef LTTCTF_CTF_MODEL_RESOLVE_H
#define LTTCTF_CTF_MODEL_RESOLVE_H

#include "tools/ctf/model/planner.h"

/* It reports an error with ctf_fail(), on the planner's `error`. */
void ctf_resolve(struct ctf_planner *planner);

#endif
