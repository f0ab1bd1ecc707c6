#include "tools/sessiond/source/buffer-file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/protocol/guest-rundir.h"

/* Limits on what a header may claim, well above what the runtime makes. */
#define MAX_TABLE_SIZE ((uint64_t)64 << 20)
#define LARGEST_FILE ((uint64_t)1 << 50)

#define MAX_FOREIGN_TABLE_SIZE ((uint64_t)8 << 20)

/* From its opening to its release, a foreign file may be read this much, and so many times over. */
#define BASE_ALLOWANCE ((uint64_t)64 << 20)
#define READINGS_ALLOWED 32
#define COST_OF_READ 64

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
	if (buffer_file_is_foreign(file)) {
		if (header->ring_table.size > MAX_FOREIGN_TABLE_SIZE)
			return -EBADMSG;
		header->flags &= ~(uint64_t)LTTCTF_BUFFER_FROM_OUTSIDE;
	}
	if (file->guest && file->guest->has_other_clock)
		header->flags &= ~(uint64_t)LTTCTF_BUFFER_HAS_COMMON_CLOCK;
	header->program[sizeof(header->program) - 1] = '\0';

	size = header->ring_table.offset + header->ring_table.size;
	start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
	if (start == MAP_FAILED)
		return -errno;
	file->mapping = (struct guarded_mapping){ .start = start, .size = size };
	return 0;
}

static int open_entry(const struct buffer_file *file)
{
	const struct guest *guest = file->guest;
	int fd;

	if (guest)
		return guest_rundir_open_file(guest->directory, guest->record.uid,
					      entry_of_file(file->name).text);
	fd = openat(file->rundir, file->name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int buffer_file_open(struct buffer_file *file)
{
	int fd;

	/* Even a file that can no longer be opened has its counters read from the old mapping. */
	fault_guard_watch(&file->mapping);
	if (!file->checks) {
		file->checks = xcalloc(1, sizeof(*file->checks));
		file->checks->uid = file->guest ? file->guest->record.uid : geteuid();
	}
	file->checks->spent = 0;
	file->checks->allowance = BASE_ALLOWANCE;
	fd = file->fd < 0 ? open_entry(file) : file->fd;
	if (fd < 0)
		return fd;
	file->fd = fd;
	if (file->checks->is_abandoned)
		return -EBADMSG;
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
	if (file->checks) {
		map_free(&file->checks->pids);
		map_free(&file->checks->tids);
	}
	free(file->checks);
	file->checks = NULL;
}

void buffer_file_remove(const struct buffer_file *file)
{
	if (file->guest)
		unlinkat(file->guest->directory, entry_of_file(file->name).text, 0);
	else
		unlinkat(file->rundir, file->name, 0);
}

/* The shim gives its file to the new user before the program leaves root, at any time. */
bool buffer_file_is_foreign(const struct buffer_file *file)
{
	struct stat status;

	if (file->guest)
		return true;
	if (!file->checks || geteuid() != 0)
		return false;
	if (!file->checks->uid && fstat(file->fd, &status) == 0)
		file->checks->uid = status.st_uid;
	return file->checks->uid;
}

bool buffer_file_charge(const struct buffer_file *file, uint64_t bytes)
{
	struct file_checks *checks = file->checks;
	struct stat status;

	checks->spent += bytes;
	if (checks->spent > checks->allowance && !checks->is_abandoned) {
		if (!buffer_file_is_foreign(file) || fstat(file->fd, &status) < 0)
			checks->allowance = UINT64_MAX;
		else
			checks->allowance = BASE_ALLOWANCE + (uint64_t)status.st_blocks *
								     S_BLKSIZE * READINGS_ALLOWED;
		checks->is_abandoned = checks->spent > checks->allowance;
	}
	return !checks->is_abandoned;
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
	return buffer_file_charge(file, size + COST_OF_READ) &&
	       TEMP_FAILURE_RETRY(pread(file->fd, data, size, (off_t)offset)) == (ssize_t)size;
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
