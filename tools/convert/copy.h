/* Copies what the user selected from some traces into a directory. */
#ifndef LTTCTF_CONVERT_COPY_H
#define LTTCTF_CONVERT_COPY_H

#include "tools/common/progress.h"
#include "tools/convert/copy-facts.h"
#include "tools/ctf/read/merge.h"
#include "tools/filter/selection.h"

struct copy {
	const struct convert_options *options;
	const struct ctf_trace_set *set;
	struct selection *selection;
	struct ctf_range range; /* as selection_look_ahead() gave it */
	int directory;
	/* It is called for each loss and fault. */
	void (*note)(void *user, const struct ctf_item *item);
	void *user;
	bool (*is_interrupted)(void);

	/* The rest starts as 0. */
	uint64_t items;
	uint64_t events;
	size_t traces;
	uint64_t bytes_read;
	struct progress progress;
	struct copy_facts facts;
};

/* Returns NULL, or why it could not be written, for the caller to free. */
char *copy_traces(struct copy *copy);

#endif
