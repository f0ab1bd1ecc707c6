#include "tools/protocol/pairs-file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/protocol/protocol.h"

int pairs_file_store(int rundir, const char *name, const struct pairs *pairs)
{
	struct buffer bytes = { 0 };
	int result;

	pairs_encode(pairs, &bytes);
	result = replace_file(rundir, name, bytes.data, bytes.size);
	free(bytes.data);
	return result;
}

struct pairs pairs_file_load(int rundir, const char *name)
{
	int fd = openat(rundir, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct buffer bytes = { 0 };
	struct pairs pairs = { 0 };

	if (fd < 0)
		return pairs;
	if (read_all(fd, &bytes, MAX_REPLY_SIZE) < 0 ||
	    !pairs_decode(&pairs, bytes.data, bytes.size))
		pairs_free(&pairs);
	close(fd);
	free(bytes.data);
	return pairs;
}
