/*
 * Declares a trace's classes in the other version of CTF. Only names and references change, so the
 * values of the original are encoded as they are.
 */
#ifndef LTTCTF_CONVERT_TRANSLATE_H
#define LTTCTF_CONVERT_TRANSLATE_H

#include "tools/ctf/model/metadata.h"

/* Its arrays are in the order of the metadata's. Their plans and headers stay the original's. */
struct translation {
	const struct ctf_stream_plan *streams;
	const struct ctf_event_plan *events;
	const char *problem; /* why that version cannot say the same, or NULL */
};

/* Nothing may refer to a header. See layout_problem(). */
struct translation translate_classes(struct arena *arena, const struct ctf_metadata *metadata,
				     bool to_ctf2);

#endif
