/* Gives a copy what its original knew of itself, and what was left out of it. */
#ifndef LTTCTF_CONVERT_COPY_FACTS_H
#define LTTCTF_CONVERT_COPY_FACTS_H

#include "tools/convert/options.h"
#include "tools/filter/selection.h"

/* Starts with its first two members. */
struct copy_facts {
	const struct convert_options *options;
	const struct selection *selection;
	struct buffer traces; /* the list of those that were written */
};

/* These return 0 or a negative errno value. This one is for a copy that is in a folder of its own.
 */
int copy_facts_store_trace(struct copy_facts *facts, const struct ctf_trace *original,
			   int directory, const char *name, const uint8_t *uuid);

/* Call it last, for the directory of the whole copy. `is_trace` says that the streams are in it. */
int copy_facts_store_all(struct copy_facts *facts, const struct ctf_trace_set *set, int directory,
			 bool is_trace);

#endif
