#include "tools/protocol/last-word.h"

#include <fcntl.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/protocol/protocol.h"

void last_word_leave(int rundir, const struct pairs *reply)
{
	struct buffer bytes = { 0 };

	pairs_encode(reply, &bytes);
	replace_file(rundir, LAST_WORD_NAME, bytes.data, bytes.size);
	free(bytes.data);
}

static struct pairs load(int rundir)
{
	int fd = openat(rundir, LAST_WORD_NAME, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct buffer bytes = { 0 };
	struct pairs word = { 0 };

	if (fd < 0)
		return word;
	if (read_all(fd, &bytes, MAX_REPLY_SIZE) < 0 ||
	    !pairs_decode(&word, bytes.data, bytes.size))
		pairs_free(&word);
	close(fd);
	free(bytes.data);
	return word;
}

bool last_word_find(int rundir, const struct pairs *request, struct pairs *reply)
{
	struct pairs word = load(rundir);
	bool is_answer =
		word.count && pairs_number(&word, "asked-ns") == pairs_number(request, "asked-ns");

	if (is_answer) {
		pairs_free(reply);
		pairs_add_all(reply, &word);
	}
	pairs_free(&word);
	return is_answer;
}

bool last_word_ends(int rundir, uint64_t session_id)
{
	struct pairs word = load(rundir);
	bool ends = false;

	FOR_EACH_PAIR(pair, &word)
		ends |= pair_is(pair, LAST_WORD_ENDS) &&
			strtoull(pair->value, NULL, 10) == session_id;
	pairs_free(&word);
	return ends;
}
