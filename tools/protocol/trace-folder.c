#include "tools/protocol/trace-folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/listing.h"
#include "tools/ctf/model/clock-pairs.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/protocol/frame.h"

char *trace_folder_make(int parent, const char *wanted)
{
	char *name = xstrdup(wanted);

	for (unsigned int number = 2; mkdirat(parent, name, S_IRWXU) < 0; number++) {
		free(name);
		if (errno != EEXIST)
			return NULL;
		name = xformat("%s.%u", wanted, number);
	}
	return name;
}

char *trace_folder_stream_path(const char *folder, uint32_t stream)
{
	if (stream == FRAME_STREAM_OF_JOURNAL)
		return xformat("%s/process_info", folder);
	return xformat("%s/stream_%u", folder, stream);
}

bool is_trace_folder_name(const char *name)
{
	return fnmatch("*-+([0-9])?(.+([0-9]))", name, FNM_EXTMATCH | FNM_PERIOD) == 0;
}

void trace_folder_remove(int parent, const char *name)
{
	struct listing files = listing_open(parent, name);

	for (int i = 0; i < files.count; i++) {
		if (fnmatch("@(metadata|process_info|stream_+([0-9]))", listing_name(&files, i),
			    FNM_EXTMATCH) == 0)
			unlinkat(files.fd, listing_name(&files, i), 0);
	}
	unlinkat(files.fd, CTF_CLOCK_PAIRS_NAME, 0);
	unlinkat(files.fd, CTF_FACTS_NAME, 0);
	listing_close(&files);
	unlinkat(parent, name, AT_REMOVEDIR);
}

uint64_t trace_folder_size(int parent, const char *name)
{
	struct listing files = listing_open(parent, name);
	uint64_t size = 0;
	struct stat status;

	for (int i = 0; i < files.count; i++) {
		if (fstatat(files.fd, listing_name(&files, i), &status, AT_SYMLINK_NOFOLLOW) == 0)
			size += status.st_size;
	}
	listing_close(&files);
	return size;
}
