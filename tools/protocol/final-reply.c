#include "tools/protocol/final-reply.h"

#include <stdlib.h>

#include "tools/protocol/pairs-file.h"
#include "tools/protocol/protocol.h"

void last_word_leave(int rundir, const struct pairs *reply)
{
	pairs_file_store(rundir, LAST_WORD_NAME, reply);
}

struct pairs last_word_load(int rundir)
{
	return pairs_file_load(rundir, LAST_WORD_NAME);
}

bool last_word_find(int rundir, const struct pairs *request, struct pairs *reply)
{
	struct pairs word = last_word_load(rundir);
	bool is_answer =
		word.count && pairs_number(&word, "asked-ns") == pairs_number(request, "asked-ns");

	if (is_answer) {
		pairs_free(reply);
		pairs_add_all(reply, &word);
	}
	pairs_free(&word);
	return is_answer;
}

bool last_word_ends(const struct pairs *word, uint64_t session_id)
{
	FOR_EACH_PAIR(pair, word) {
		if (pair_is(pair, LAST_WORD_ENDS) && strtoull(pair->value, NULL, 10) == session_id)
			return true;
	}
	return false;
}
