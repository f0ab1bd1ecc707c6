/* `record --scan`: scans each process for lost blocks, and has the daemon store the result. */
#ifndef LTTCTF_CTL_CLIENT_SCANNER_H
#define LTTCTF_CTL_CLIENT_SCANNER_H

#include "tools/common/command-spec.h"
#include "tools/common/dictionary.h"
#include "tools/ctl/client/connection.h"

/* clang-format off */
#define MAX_PAUSE_OPTION \
	OPTION("max-pause", 0, "TIME", \
	       "the longest that the scan may pause a process that runs on\n" \
	       "(default: 500ms)")
/* clang-format on */

/* Starts as SCANNER, and does nothing unless the options ask for a scan. */
struct scanner {
	int listener; /* is readable when a process that is exiting waits */
	uint64_t max_pause_ns;
	struct dictionary scanned; /* by image */
};

#define SCANNER ((struct scanner){ .listener = -1 })

/* Adds to the session's settings. Returns NULL, or a message for the caller to free. */
char *scanner_open(struct scanner *scanner, const struct pairs *options, struct pairs *settings);

/* Scans one process that waits. Returns false if there is none. */
bool scanner_serve(struct scanner *scanner, struct connection *daemon);

/* Scans those that still run. Call it just before the session ends. */
void scanner_finish(struct scanner *scanner, struct connection *daemon);

void scanner_close(struct scanner *scanner);

#endif
