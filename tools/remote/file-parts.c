#include "tools/remote/file-parts.h"

#include <unistd.h>

#include "tools/remote/file.h"

/* Thousands of sections may each claim the whole file. */
#define MAX_TOTAL ((uint64_t)2 * REMOTE_MAX_TABLE_SIZE)

const void *file_parts_load(void *context, uint64_t offset, uint64_t size)
{
	struct file_parts *parts = context;
	struct stat status;
	void *bytes;

	if (fstat(parts->fd, &status) < 0 || offset > (uint64_t)status.st_size ||
	    size > status.st_size - offset || size > MAX_TOTAL - parts->total)
		return NULL;
	parts->total += size;
	bytes = arena_alloc(&parts->arena, size + 1);
	return pread(parts->fd, bytes, size, (off_t)offset) == (ssize_t)size ? bytes : NULL;
}

struct lttctf_usdt_site *file_parts_usdt_sites(struct lttctf_usdt_file *file, size_t *count)
{
	struct file_parts *parts = file->context;
	size_t room = lttctf_usdt_find_sites(file, NULL, 0);
	struct lttctf_usdt_site *sites = arena_alloc(&parts->arena, (room + 1) * sizeof(*sites));

	*count = room ? lttctf_usdt_find_sites(file, sites, room) : 0;
	*count = *count < room ? *count : room;
	return sites;
}
