#include "tools/protocol/trace-folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/listing.h"
#include "tools/ctf/model/clock-pairs.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/protocol/frame.h"

#define SPARE_NAME ".metadata.spare"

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

/* The spare is the version before the present one, so it needs only the rest of the text. */
static int exchange_with_spare(int parent, const char *path, const char *spare, const char *text,
			       size_t size)
{
	int fd = openat(parent, spare, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			S_IRUSR | S_IWUSR);
	off_t length = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	int result = length < 0 ? -errno : (size_t)length > size ? -ESTALE : 0;

	result = result ?: write_all_at(fd, text + length, size - length, length);
	if (fd >= 0 && close(fd) < 0 && result == 0)
		result = -errno;
	/* There may be no metadata yet, and some file systems cannot exchange. */
	if (result == 0 && renameat2(parent, spare, parent, path, RENAME_EXCHANGE) < 0 &&
	    renameat(parent, spare, parent, path) < 0)
		result = -errno;
	if (result < 0)
		unlinkat(parent, spare, 0);
	return result;
}

int trace_folder_grow_metadata(int parent, const char *name, const char *text, size_t size)
{
	char *path = xformat("%s/metadata", name);
	char *spare = xformat("%s/" SPARE_NAME, name);
	int result = size <= SMALL_METADATA_BYTES ?
			     replace_file(parent, path, text, size) :
			     exchange_with_spare(parent, path, spare, text, size);

	free(spare);
	free(path);
	return result;
}

void trace_folder_end_metadata(int parent, const char *name)
{
	char *spare = xformat("%s/" SPARE_NAME, name);

	unlinkat(parent, spare, 0);
	free(spare);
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
	unlinkat(files.fd, SPARE_NAME, 0);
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
