#include "preload/wrappers/stdio-hooks.h"

#include "liblttctf/shared/sys.h"
#include "preload/elf/segments.h"
#include "preload/event/wrap.h"

typedef ssize_t transfer_function(FILE *stream, void *buffer, ssize_t count);

static transfer_function *real_read;
static transfer_function *real_write;

#define BEGIN_FIELDS INT("fd", int, fd_used(FD_OF_STREAM(stream))) INT("count", size_t, count)
#define END_FIELDS RESULT_STATUS(ssize_t)

DEFINE_SPAN(read, read, FILES, (BEGIN_FIELDS), (END_FIELDS))
DEFINE_SPAN(write, write, FILES, (BEGIN_FIELDS), (END_FIELDS))

static ssize_t traced_read(FILE *stream, void *buffer, ssize_t count)
{
	ssize_t ret;

	RECORD_BEGIN(read_begin, BEGIN_FIELDS);
	ret = real_read(stream, buffer, count);
	RECORD_END_WITH_DATA(read_end, DATA_BUFFER(buffer, count, ret), END_FIELDS);
	return ret;
}

/* glibc's function writes until it is done, so a short count means an error. */
static ssize_t traced_write(FILE *stream, void *buffer, ssize_t count)
{
	ssize_t written;

	RECORD_BEGIN(write_begin, BEGIN_FIELDS);
	written = real_write(stream, buffer, count);
	RECORD_END_WITH_DATA(write_end, DATA_BUFFER(buffer, count, written),
			     INT("ret", ssize_t, written || !count ? written : -1)
				     ERRNO_IF(written < count));
	return written;
}

bool stdio_hooks_install(patch_function *patch)
{
	const struct link_map *libc = real_function_object("_IO_file_read", (void **)&real_read);
	struct dl_phdr_info segments;
	struct address_range tables;
	bool found = false;

	real_write = real_function_find("_IO_file_write");
	if (!libc || !real_write || !segments_of(libc, &segments))
		return false;
	tables = segments_range(&segments, PT_GNU_RELRO);
	/* In each table, for files, wide files and pipes, the write slot follows the read slot. */
	for (transfer_function **slot = (void *)lttctf_round_up(tables.start, sizeof(*slot));
	     (uintptr_t)(slot + 2) <= tables.end; slot++) {
		if (slot[0] == traced_read)
			return true;
		if (slot[0] == real_read && slot[1] == real_write)
			found = patch(&segments, slot, (uintptr_t)real_read,
				      (uintptr_t)traced_read) &&
				patch(&segments, slot + 1, (uintptr_t)real_write,
				      (uintptr_t)traced_write);
	}
	patch_finish();
	return found;
}
