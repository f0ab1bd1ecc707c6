/* Writes the items of one trace, or of several merged, as a new trace. */
#ifndef LTTCTF_CONVERT_WRITER_H
#define LTTCTF_CONVERT_WRITER_H

#include "tools/convert/declarations.h"
#include "tools/convert/layout.h"
#include "tools/convert/lttng.h"
#include "tools/filter/class-cache.h"

struct writer {
	const struct convert_options *options;
	const struct ctf_trace_set *set;
	int directory;
	bool has_several_hosts;
	struct declarations declarations;
	struct class_cache event_ids;
	struct dictionary inputs; /* by stream and stream class */
	struct dictionary translations; /* by the metadata's streams, which traces may share */
	struct input_stream *last_input;
	struct output_stream **outputs;
	size_t output_count;
	struct ctf_encoder scratch;
	struct lttng lttng;
	const char *problem; /* why a trace cannot be translated; then `error` is set too */
	int error; /* the errno value of the first write that failed */
};

void writer_start(struct writer *writer, const struct convert_options *options,
		  const struct ctf_trace_set *set, int directory);

/* Items come in the order of time. Damage is written as a missing packet. */
void writer_add(struct writer *writer, const struct ctf_item *item);

/* Writes the rest and the metadata. Returns NULL, or a message for the caller to free. */
char *writer_finish(struct writer *writer);

/* For a writer that was finished, or given no item. */
void writer_free(struct writer *writer);

#endif
