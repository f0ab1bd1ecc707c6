#include "tools/scan/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/layout.h"
#include "tools/common/io.h"
#include "tools/common/prefix.h"
#include "tools/common/procfs.h"
#include "tools/common/task.h"
#include "tools/remote/memory.h"

/* In an entry of /proc/PID/pagemap. */
#define PRESENT_OR_SWAPPED (UINT64_C(3) << 62)

#define ENTRIES_PER_READ 4096
#define BYTES_PER_READ ((uint64_t)4 << 20)
#define MAX_MEMINFO_SIZE 65536

/* A ring holds every pointer that malloc() has returned. */
static bool is_tracers(const char *path)
{
	const char *name = basename(path);
	int length = 0;

	sscanf(name, LTTCTF_BUFFER_PREFIX "%*[0-9]-%*[0-9a-f]%n", &length);
	return length && (!name[length] || name[length] == ' ');
}

static int kind_of(const struct procfs_mapping *mapping)
{
	const char *path = mapping->path;

	if (strcmp(path, "[heap]") == 0)
		return MAPPING_HEAP;
	if (strcmp(path, "[stack]") == 0)
		return MAPPING_STACK;
	if (!mapping->is_readable)
		return MAPPING_GUARD;
	if (!*path || starts_with(path, "[anon") || starts_with(path, "/anon_hugepage"))
		return MAPPING_ANONYMOUS;
	if (*path != '/' || is_tracers(path) ||
	    (starts_with(path, "/dev/") && !starts_with(path, "/dev/zero") &&
	     !starts_with(path, "/dev/shm/")))
		return MAPPING_OTHER;
	return mapping->is_writable ? MAPPING_WRITABLE_FILE : MAPPING_READ_ONLY_FILE;
}

static bool add_mapping(const struct procfs_mapping *mapping, void *context)
{
	struct memory *memory = context;

	memory->mappings = xgrow(memory->mappings, &memory->mapping_capacity,
				 memory->mapping_count + 1, sizeof(*memory->mappings));
	memory->mappings[memory->mapping_count++] =
		(struct mapping){ { mapping->start, mapping->size }, kind_of(mapping) };
	return false;
}

static void add_page(struct memory *memory, uint64_t address)
{
	size_t count = memory->segment_count;

	memory->size += memory->page_size;
	if (count && range_end(memory->segments[count - 1].range) == address) {
		memory->segments[count - 1].range.size += memory->page_size;
		return;
	}
	memory->segments = xgrow(memory->segments, &memory->segment_capacity, count + 1,
				 sizeof(*memory->segments));
	memory->segments[memory->segment_count++].range =
		(struct range){ address, memory->page_size };
}

/* Reading the other pages would make the kernel map them, and a reservation can be terabytes. */
static const char *list_touched_pages(struct memory *memory, int pagemap, struct range range,
				      uint64_t deadline_ns)
{
	uint64_t page = range.start / memory->page_size;
	uint64_t end = range_end(range) / memory->page_size;
	uint64_t entries[ENTRIES_PER_READ];

	while (page < end) {
		size_t count = MIN(end - page, ENTRIES_PER_READ);

		if (lttctf_monotonic_ns() > deadline_ns)
			return SCAN_TOO_SLOW;
		if (pread(pagemap, entries, count * WORD, (off_t)(page * WORD)) !=
		    (ssize_t)(count * WORD))
			return "its pagemap in /proc cannot be read";
		for (size_t i = 0; i < count; i++, page++) {
			if (entries[i] & PRESENT_OR_SWAPPED)
				add_page(memory, page * memory->page_size);
		}
	}
	return NULL;
}

static uint64_t available_bytes(void)
{
	int fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };
	uint64_t bytes;

	read_all(fd, &text, MAX_MEMINFO_SIZE);
	buffer_add_byte(&text, '\0');
	bytes = task_field(text.data, "MemAvailable:", 10) << 10;
	free(text.data);
	close(fd);
	return bytes;
}

/* A page that cannot be read, such as a guard inside a mapping, is left as zeros. */
static bool copy_segment(const struct memory *memory, int32_t tid, struct range range, char *to,
			 uint64_t deadline_ns)
{
	for (uint64_t done = 0; done < range.size;) {
		if (lttctf_monotonic_ns() > deadline_ns)
			return false;
		done += remote_read(tid, range.start + done, to + done, MIN(range.size - done, BYTES_PER_READ)) ?:
				memory->page_size;
	}
	return true;
}

static const char *copy_segments(struct memory *memory, int32_t tid, uint64_t deadline_ns)
{
	char *to = memory->size > available_bytes() / 2 ?
			   MAP_FAILED :
			   mmap(NULL, memory->size + 1, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (to == MAP_FAILED)
		return "a copy of its memory would take over half of what is available";
	memory->copy = to;
	madvise(to, memory->size, MADV_HUGEPAGE);
	for (size_t i = 0; i < memory->segment_count; i++) {
		if (!copy_segment(memory, tid, memory->segments[i].range, to, deadline_ns))
			return SCAN_TOO_SLOW;
		memory->segments[i].words = (const uint64_t *)to;
		to += memory->segments[i].range.size;
	}
	return NULL;
}

const char *memory_copy(struct memory *memory, const struct tracee *tracee, uint64_t deadline_ns)
{
	int pagemap = task_open(tracee->tid, "pagemap");
	const char *problem = NULL;

	memory->page_size = (uint64_t)getpagesize();
	procfs_visit_mappings(tracee->tid, add_mapping, memory);
	for (size_t i = 0; i < memory->mapping_count && !problem; i++) {
		if (memory->mappings[i].kind >= MAPPING_WRITABLE_FILE)
			problem = list_touched_pages(memory, pagemap, memory->mappings[i].range,
						     deadline_ns);
	}
	close(pagemap);
	problem = problem ?: copy_segments(memory, tracee->tid, deadline_ns);
	return tracee_is_image_of(tracee, tracee->tid) ? problem : "it ended during the scan";
}

void memory_free(struct memory *memory)
{
	if (memory->copy)
		munmap(memory->copy, memory->size + 1);
	free(memory->mappings);
	free(memory->segments);
	*memory = (struct memory){ 0 };
}

size_t ranges_search(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (range_end(*(const struct range *)((const char *)items + middle * item_size)) >
		    address)
			count = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct mapping *memory_mapping_at(const struct memory *memory, uint64_t address)
{
	size_t at = ranges_search(memory->mappings, memory->mapping_count, sizeof(struct mapping),
				  address);

	return at < memory->mapping_count && range_has(memory->mappings[at].range, address) ?
		       &memory->mappings[at] :
		       NULL;
}

struct segment memory_take(struct memory *memory, struct range *rest)
{
	const struct segment *segment = memory->latest;
	struct range part;

	if (!segment || !range_has(segment->range, rest->start)) {
		size_t at = ranges_search(memory->segments, memory->segment_count, sizeof(*segment),
					  rest->start);

		if (at == memory->segment_count)
			return (struct segment){ 0 };
		segment = memory->latest = &memory->segments[at];
	}
	part = range_between(MAX(rest->start, segment->range.start),
			     MIN(range_end(*rest), range_end(segment->range)));
	*rest = range_between(range_end(part), range_end(*rest));
	return (struct segment){ part,
				 segment->words + (part.start - segment->range.start) / WORD };
}

uint64_t memory_word(struct memory *memory, uint64_t address)
{
	struct segment part = memory_take(memory, &(struct range){ address & -WORD, WORD });

	return part.range.size ? *part.words : 0;
}
