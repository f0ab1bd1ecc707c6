/* Joins parsed events to their streams, finds the fields that have a meaning, and plans it all. */
#ifndef LTTCTF_CTF_MODEL_RESOLVE_H
#define LTTCTF_CTF_MODEL_RESOLVE_H

#include "tools/ctf/model/planner.h"

/* Errors end the parse, through the planner's `error`. */
void ctf_resolve(struct ctf_planner *planner);

#endif
