#include "tools/sessiond/source/buffer-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/common/alloc.h"

/* Limits on what a header may claim, well above what the runtime makes. */
#define MAX_TABLE_SIZE ((uint64_t)64 << 20)
#define LARGEST_FILE ((uint64_t)1 << 50)

/* This many file descriptors are kept free for writing traces. */
#define SPARE_FDS 16

static bool is_within(struct lttctf_extent extent, uint64_t limit)
{
	return extent.offset >= LTTCTF_WINDOW && extent.offset % LTTCTF_WINDOW == 0 &&
	       extent.offset <= limit && extent.size <= limit - extent.offset;
}

static int load_header(struct buffer_file *file)
{
	struct lttctf_buffer_header *header = &file->header;
	size_t size;
	void *start;

	if (!buffer_file_read(file, header, sizeof(*header), 0) ||
	    header->magic != LTTCTF_BUFFER_MAGIC)
		return -EBADMSG;
	if (header->version != LTTCTF_LAYOUT_VERSION || header->control_refused)
		return -EPROTO;
	if (!is_within(header->ring_table, MAX_TABLE_SIZE) ||
	    !is_within(header->descriptors, MAX_TABLE_SIZE) ||
	    !is_within(header->journal, LARGEST_FILE) || !is_within(header->data, LARGEST_FILE))
		return -EBADMSG;
	header->program[sizeof(header->program) - 1] = '\0';

	size = header->ring_table.offset + header->ring_table.size;
	start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
	if (start == MAP_FAILED)
		return -errno;
	file->mapping = (struct guarded_mapping){ .start = start, .size = size };
	return 0;
}

int buffer_file_open(struct buffer_file *file)
{
	/* Even a file that can no longer be opened has its counters read from the old mapping. */
	fault_guard_watch(&file->mapping);
	if (file->fd < 0)
		file->fd = openat(file->rundir, file->name,
				  O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (file->fd < 0)
		return -errno;
	return file->mapping.start ? 0 : load_header(file);
}

bool fds_are_scarce(int fd)
{
	static struct rlimit limit;

	if (!limit.rlim_cur)
		getrlimit(RLIMIT_NOFILE, &limit);
	return (rlim_t)fd + SPARE_FDS >= limit.rlim_cur;
}

void buffer_file_release(struct buffer_file *file)
{
	fault_guard_watch(NULL);
	if (file->fd >= 0 && fds_are_scarce(file->fd))
		fd_close(&file->fd);
}

void buffer_file_close(struct buffer_file *file)
{
	if (file->mapping.start)
		munmap(file->mapping.start, file->mapping.size);
	file->mapping.start = NULL;
	fd_close(&file->fd);
}

bool buffer_file_has_no_writer(const struct buffer_file *file)
{
	return flock(file->fd, LOCK_EX | LOCK_NB) == 0;
}

uint32_t buffer_file_ring_count(const struct buffer_file *file)
{
	/* Pairs with the compare-and-swap in claim_ring_entry(). */
	uint32_t count = atomic_load(&buffer_file_live_header(file)->ring_count);
	uint64_t capacity = file->header.ring_table.size / sizeof(struct lttctf_ring);

	return count < capacity ? count : (uint32_t)capacity;
}

struct lttctf_ring *buffer_file_ring(const struct buffer_file *file, uint32_t index)
{
	return (struct lttctf_ring *)(file->mapping.start + file->header.ring_table.offset) + index;
}

bool buffer_file_read(const struct buffer_file *file, void *data, size_t size, uint64_t offset)
{
	return TEMP_FAILURE_RETRY(pread(file->fd, data, size, (off_t)offset)) == (ssize_t)size;
}

struct lttctf_descriptor *buffer_file_read_descriptor(const struct buffer_file *file, uint32_t id)
{
	struct lttctf_extent extent = file->header.descriptors;
	uint64_t offset = lttctf_offset_of_id(id);
	struct lttctf_descriptor *descriptor;
	struct lttctf_descriptor head;

	if (offset >= extent.size ||
	    !buffer_file_read(file, &head, sizeof(head), extent.offset + offset) ||
	    head.size < sizeof(head))
		return NULL;
	descriptor = xcalloc(1, head.size);
	*descriptor = head;
	if (buffer_file_read(file, descriptor + 1, head.size - sizeof(head),
			     extent.offset + offset + sizeof(head)))
		return descriptor;
	free(descriptor);
	return NULL;
}
