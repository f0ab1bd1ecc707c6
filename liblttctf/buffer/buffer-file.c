#include "liblttctf/buffer/buffer-file.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

/* The file is sparse, and cannot grow once its descriptor is closed. */
#define FULL_FILE_SIZE ((uint64_t)256 << 30)
#define FULL_DESCRIPTORS_SIZE ((uint64_t)16 << 20)
#define FULL_JOURNAL_SIZE ((uint64_t)1 << 30)
#define FULL_RING_TABLE_SIZE (LTTCTF_MAX_RINGS * sizeof(struct lttctf_ring))

#define HEADER_SIZE sizeof(struct lttctf_buffer_header)

/* Under `ulimit -f` a table shrinks to a small share of the file. */
static struct lttctf_extent next_extent(uint64_t *offset, uint64_t full_size, uint64_t file_size)
{
	uint64_t share = lttctf_round_up(file_size / 64 + 1, LTTCTF_WINDOW);
	struct lttctf_extent extent = { *offset, share < full_size ? share : full_size };

	*offset += extent.size;
	return extent;
}

/* Returns the file's size, or 0 if the limit on file sizes leaves no room. */
static uint64_t lay_out_extents(struct lttctf_file *file)
{
	uint64_t limit = lttctf_file_size_limit();
	uint64_t size = limit < FULL_FILE_SIZE ? limit : FULL_FILE_SIZE;
	uint64_t offset = LTTCTF_WINDOW;

	file->ring_table = next_extent(&offset, FULL_RING_TABLE_SIZE, size);
	file->descriptors = next_extent(&offset, FULL_DESCRIPTORS_SIZE, size);
	file->journal = next_extent(&offset, FULL_JOURNAL_SIZE, size);
	file->data = (struct lttctf_extent){ offset, size - offset };
	return size > offset ? size : 0;
}

bool lttctf_file_create(struct lttctf_file *file, int rundir, const char *rundir_path,
			struct lttctf_buffer_header *header)
{
	uint64_t size;
	int fd;

	memset(file, 0, sizeof(*file));
	file->rundir_path = rundir_path;
	size = lay_out_extents(file);
	fd = size ? lttctf_rundir_make_draft(rundir, file->name) : -1;
	if (fd < 0)
		return false;

	header->magic = LTTCTF_BUFFER_MAGIC;
	header->version = LTTCTF_LAYOUT_VERSION;
	header->ring_table = file->ring_table;
	header->descriptors = file->descriptors;
	header->journal = file->journal;
	header->data = file->data;
	if (lttctf_sys(SYS_flock, fd, LOCK_SH | LOCK_NB) == 0 &&
	    lttctf_sys(SYS_ftruncate, fd, size) == 0 &&
	    lttctf_sys(SYS_pwrite64, fd, header, HEADER_SIZE, 0) == HEADER_SIZE)
		file->header = lttctf_map_shared(fd, 0, HEADER_SIZE, PROT_READ | PROT_WRITE);
	lttctf_sys(SYS_close, fd);
	if (!file->header)
		lttctf_file_remove_draft(file, rundir);
	return file->header != NULL;
}

bool lttctf_file_publish(struct lttctf_file *file, int rundir)
{
	char name[LTTCTF_FILE_NAME_SIZE];
	struct lttctf_string_builder text = lttctf_string_start(name, sizeof(name));

	lttctf_string_add(&text, LTTCTF_BUFFER_PREFIX);
	/* The name has the pid of the process that the file is about, which the daemon watches. */
	lttctf_string_add_number(&text, (uint32_t)file->header->pid, 10);
	lttctf_string_add(&text, strchr(file->name + strlen(LTTCTF_DRAFT_PREFIX), '-'));
	if (lttctf_sys(SYS_renameat2, rundir, file->name, rundir, name, 0) < 0)
		return false;
	memcpy(file->name, name, sizeof(name));
	return true;
}

void lttctf_file_remove_draft(struct lttctf_file *file, int rundir)
{
	lttctf_sys(SYS_unlinkat, rundir, file->name, 0);
	lttctf_file_close(file, false);
}

/* Consumes `page`. It is unlocked before it grows, or mlockall() would populate all of it. */
static void *grow_mapping(void *page, size_t size)
{
	long address;

	lttctf_sys(SYS_munlock, page, HEADER_SIZE);
	lttctf_sys(SYS_madvise, page, HEADER_SIZE, MADV_DONTDUMP);
	address = lttctf_sys(SYS_mremap, page, HEADER_SIZE, size, MREMAP_MAYMOVE);
	if (address >= 0)
		return (void *)address;
	lttctf_sys(SYS_munmap, page, HEADER_SIZE);
	return NULL;
}

/* Needs no path and no descriptor, so it works after chroot() and setuid(). */
static void *remap_header_page(const struct lttctf_file *file, uint64_t offset)
{
	uint64_t page_size = getauxval(AT_PAGESZ);
	long page = lttctf_sys(SYS_mremap, file->header, 0, page_size, MREMAP_MAYMOVE);

	if (page < 0)
		return NULL;
	if (lttctf_sys(SYS_remap_file_pages, page, page_size, 0, offset / page_size,
		       MAP_NONBLOCK) == 0)
		return (void *)page;
	lttctf_sys(SYS_munmap, page, page_size);
	return NULL;
}

/* For valgrind and other emulators, which refuse to copy a mapping. */
static void *map_by_path(const struct lttctf_file *file, uint64_t offset, size_t size)
{
	int fd = lttctf_rundir_open_file(file->rundir_path, file->name);
	void *mapping = NULL;

	if (fd < 0)
		return NULL;
	if (lttctf_sys(SYS_flock, fd, LOCK_SH | LOCK_NB) == 0)
		mapping = lttctf_map_shared(fd, offset, size, PROT_READ | PROT_WRITE);
	lttctf_sys(SYS_close, fd);
	return mapping;
}

void *lttctf_file_map(const struct lttctf_file *file, uint64_t offset, size_t size)
{
	void *page = remap_header_page(file, offset);

	return page ? grow_mapping(page, size) : map_by_path(file, offset, size);
}

static struct lttctf_ring *populate_ring_entry(struct lttctf_file *file, uint32_t index)
{
	size_t window = index / LTTCTF_RINGS_PER_WINDOW;
	struct lttctf_ring *ring;

	if (index >= file->ring_table.size / sizeof(*ring))
		return NULL;
	if (!file->ring_windows[window]) {
		file->ring_windows[window] = lttctf_file_map(
			file, file->ring_table.offset + window * LTTCTF_WINDOW, LTTCTF_WINDOW);
		if (!file->ring_windows[window])
			return NULL;
	}
	ring = file->ring_windows[window] + index % LTTCTF_RINGS_PER_WINDOW;
	return lttctf_populate(ring, sizeof(*ring)) ? ring : NULL;
}

static struct lttctf_ring *claim_ring_entry(struct lttctf_file *file)
{
	uint32_t index = file->header->ring_count;
	struct lttctf_ring *ring;

	/* Populate it before counting it. Pairs with the load in buffer_file_ring_count(). */
	do {
		ring = populate_ring_entry(file, index);
	} while (ring &&
		 !atomic_compare_exchange_strong(&file->header->ring_count, &index, index + 1));
	return ring;
}

/* Space is claimed only once it is mapped, so that failed attempts use none up. */
static void *claim_data(struct lttctf_file *file, uint64_t size, uint64_t *offset)
{
	uint64_t stride = lttctf_round_up(size, LTTCTF_WINDOW);
	uint64_t used = file->header->data_bytes;

	while (used <= file->data.size && size <= file->data.size - used) {
		void *data;

		*offset = file->data.offset + used;
		data = lttctf_file_map(file, *offset, size);
		if (!data ||
		    atomic_compare_exchange_strong(&file->header->data_bytes, &used, used + stride))
			return data;
		lttctf_unmap(data, size, false);
	}
	return NULL;
}

struct lttctf_ring *lttctf_file_add_ring(struct lttctf_file *file,
					 const struct lttctf_session_settings *settings,
					 void **data)
{
	uint64_t size = (uint64_t)settings->sub_buffer_size * settings->sub_buffer_count;
	struct lttctf_ring *ring;
	uint64_t offset;

	if (!file->header || !populate_ring_entry(file, file->header->ring_count))
		return NULL;
	*data = claim_data(file, size, &offset);
	if (!*data)
		return NULL;
	ring = claim_ring_entry(file);
	if (!ring) {
		lttctf_unmap(*data, size, false);
		return NULL;
	}
	ring->data_offset = offset;
	return ring;
}

void lttctf_file_assign_ring(struct lttctf_ring *ring,
			     const struct lttctf_session_settings *settings, int32_t pid)
{
	const size_t setup_size = offsetof(struct lttctf_ring, committed);

	memset((char *)ring + setup_size, 0, sizeof(*ring) - setup_size);
	ring->sub_buffer_size = settings->sub_buffer_size;
	ring->sub_buffer_count = settings->sub_buffer_count;
	ring->on_full = settings->on_full;
	ring->clock = settings->clock;
	ring->records_cpu = settings->records_cpu;
	ring->pid = pid;
	/* Pairs with the acquire in subscribe_ring() in the daemon. */
	atomic_store_explicit(&ring->session_id, settings->id, memory_order_release);
}

void lttctf_file_close(struct lttctf_file *file, bool in_use)
{
	struct lttctf_buffer_header *header = file->header;

	file->header = NULL;
	lttctf_unmap(header, HEADER_SIZE, in_use);
	lttctf_file_drop_ring_table(file, in_use);
}

void lttctf_file_drop_ring_table(struct lttctf_file *file, bool in_use)
{
	for (size_t i = 0; i < LTTCTF_MAX_RINGS / LTTCTF_RINGS_PER_WINDOW; i++) {
		struct lttctf_ring *window = file->ring_windows[i];

		/* Clear it first, so that a child forked meanwhile unmaps nothing twice. */
		file->ring_windows[i] = NULL;
		lttctf_unmap(window, LTTCTF_WINDOW, in_use);
	}
}
