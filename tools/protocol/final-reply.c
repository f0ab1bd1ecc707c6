#include "tools/protocol/final-reply.h"

#include <stdlib.h>

#include "tools/protocol/pairs-file.h"
#include "tools/protocol/protocol.h"

void final_reply_store(int rundir, const struct pairs *reply)
{
	pairs_file_store(rundir, FINAL_REPLY_NAME, reply);
}

struct pairs final_reply_load(int rundir)
{
	return pairs_file_load(rundir, FINAL_REPLY_NAME);
}

bool final_reply_find(int rundir, const struct pairs *request, struct pairs *reply)
{
	struct pairs stored = final_reply_load(rundir);
	bool is_answer = stored.count &&
			 pairs_number(&stored, "asked-ns") == pairs_number(request, "asked-ns");

	if (is_answer) {
		pairs_free(reply);
		pairs_add_all(reply, &stored);
	}
	pairs_free(&stored);
	return is_answer;
}

bool final_reply_ends_session(const struct pairs *stored, uint64_t session_id)
{
	FOR_EACH_PAIR(pair, stored) {
		if (pair_is(pair, FINAL_REPLY_ENDS_SESSION) &&
		    strtoull(pair->value, NULL, 10) == session_id)
			return true;
	}
	return false;
}
