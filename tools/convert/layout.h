/* Where the contexts of one class of stream go in the trace that is written. */
#ifndef LTTCTF_CONVERT_LAYOUT_H
#define LTTCTF_CONVERT_LAYOUT_H

#include "tools/convert/options.h"
#include "tools/ctf/codec/codec.h"
#include "tools/ctf/read/stream.h"
#include "tools/ctf/write/encode.h"

/* What may be put at the start of the event context, in this order. */
enum layout_addition { ADD_IP, ADD_VPID, ADD_VTID, ADD_PROCNAME, ADD_HOSTNAME, ADDITION_COUNT };

struct layout {
	struct ctf_stream_class class; /* as it is written */
	bool counts_overwritten;
	bool adds[ADDITION_COUNT];
	/* The indexes of the packet context's fields that are not standard ones. */
	size_t *custom;
	size_t custom_count;
	bool moves_custom; /* to the event context */
};

/* Why the trace cannot be rewritten, as the rest of a sentence; NULL if it can. */
const char *layout_problem(const struct ctf_metadata *metadata,
			   const struct convert_options *options);

/* `plan` is that of the item's stream, with classes of the version that is written. */
struct layout *layout_make(struct arena *arena, const struct ctf_item *item,
			   const struct ctf_stream_plan *plan,
			   const struct convert_options *options, bool has_several_hosts);

/* The result lasts until `scratch` is next used. */
struct ctf_bytes layout_packet_context(const struct layout *layout, const struct ctf_item *item,
				       struct ctf_encoder *scratch);

void layout_encode_event_context(const struct layout *layout, const struct ctf_item *event,
				 uint64_t ip, struct ctf_encoder *out);

#endif
