/* How a converted trace is to be written. */
#ifndef LTTCTF_CONVERT_OPTIONS_H
#define LTTCTF_CONVERT_OPTIONS_H

#include "tools/common/packet-options.h"
#include "tools/ctf/read/merge.h"

struct convert_options {
	struct packet_options packets;
	bool merges;
	bool imitates_lttng;
	bool packetizes_metadata;
	bool has_type2_headers;
	/* Where times are rewritten as nanoseconds, the second that they count from. */
	int64_t first_second;
	/* As the user gave them, for the copy's facts. The filter may be NULL. */
	struct ctf_range range;
	char *filter;
};

/* Whether events carry their own process and thread, and all traces get one clock. */
static inline bool convert_has_one_clock(const struct convert_options *options)
{
	return options->merges || options->imitates_lttng;
}

#endif
