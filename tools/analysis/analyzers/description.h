/* An open file or socket, which several descriptors may share, in one process or in many. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTION_H
#define LTTCTF_ANALYSIS_ANALYZERS_DESCRIPTION_H

#include "tools/analysis/pass/analysis.h"

enum description_kind {
	OPENED_UNSEEN,
	OPEN_FILE,
	OPEN_PIPE,
	STREAM_SOCKET, /* any that sends only to the peer that it is connected to */
	DATAGRAM_SOCKET,
};

/* Unless a call such as connect() or accept() says so, a client is the side that sends first. */
enum socket_role { ROLE_UNDECIDED, ROLE_CLIENT, ROLE_SERVER };

struct description {
	size_t references;
	struct target *target;
	enum description_kind kind;
	enum socket_role role;
	uint64_t pipe_number; /* which both ends of a pipe() have; or 0 */
	bool is_read_end; /* of a pipe(), for an old trace's vmsplice() */
	bool is_connecting; /* it may yet be refused */
	bool is_unconfirmed; /* it is counted, but nothing has shown that it was made */
	bool is_counted; /* among its target's connections */
	uint64_t message_bytes; /* of a sendmmsg() or recvmmsg() that has yet to end */

	/* For replies.c. */
	struct map requests; /* by peer */
	bool is_duplicated;
	bool is_read; /* the program has tried to receive from it */
};

static inline void description_unref(struct description *description)
{
	if (description && !--description->references) {
		map_free(&description->requests);
		free(description);
	}
}

#endif
