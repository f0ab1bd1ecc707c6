#include "tools/probe/perf-ring.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/alloc.h"

/* The largest holds a quarter of a second of samples at 999 Hz. */
#define LARGEST_RING ((uint64_t)8 << 20)
#define SMALLEST_RING ((uint64_t)64 << 10)
#define ALL_RINGS ((uint64_t)128 << 20)
/* A sample takes all of its room in a ring, so only a large ring affords the deeper copy. */
#define DEEP_COPY_RING ((uint64_t)4 << 20)
#define DEEP_COPY (32 << 10)
#define SHALLOW_COPY (16 << 10)
/* The kernel wakes us when this part of a ring is full. */
#define WAKE_DIVISOR 8

#define REFUSED "cannot be sampled, and switches of threads are not recorded, because "

struct perf_rings perf_rings;

struct perf_event_attr perf_base_attributes(void)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_ID_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int perf_open(const struct perf_event_attr *attributes, int32_t tid, int32_t cpu)
{
	long fd = syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* A ring belongs to an idle event on the probe itself, so that it outlasts any target. */
static int open_ring(struct perf_ring *ring, int32_t cpu, uint64_t size)
{
	struct perf_event_attr attributes = perf_base_attributes();
	size_t page_size = sysconf(_SC_PAGESIZE);
	void *mapping;
	int fd;

	attributes.disabled = 1;
	attributes.watermark = 1;
	attributes.wakeup_watermark = size / WAKE_DIVISOR;
	fd = perf_open(&attributes, 0, cpu);
	if (fd < 0)
		return fd;
	mapping = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapping == MAP_FAILED) {
		close(fd);
		return -ENOMEM; /* also for EPERM, which is the limit on locked memory */
	}
	*ring = (struct perf_ring){ cpu, fd, mapping, (char *)mapping + page_size, .size = size };
	return 0;
}

static void close_rings(void)
{
	while (perf_rings.count) {
		const struct perf_ring *ring = &perf_rings.items[--perf_rings.count];

		munmap(ring->page, ring->data + ring->size - (const char *)ring->page);
		close(ring->fd);
	}
}

static int open_rings(int32_t cpus, uint64_t size)
{
	for (int32_t cpu = 0; cpu < cpus; cpu++) {
		int result = open_ring(&perf_rings.items[perf_rings.count], cpu, size);

		if (result == -ENODEV && perf_rings.count)
			continue;
		if (result < 0) {
			close_rings();
			return result;
		}
		perf_rings.count++;
	}
	return 0;
}

/* Returns the number that a short file ends with, such as 3 for "0-3", or else LONG_MIN. */
static long last_number_in(const char *path)
{
	FILE *file = fopen(path, "re");
	long number = LONG_MIN;
	char text[4096];

	if (!file)
		return LONG_MIN;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	for (char *at = text; *at; at += *at != '\0')
		number = strtol(at, &at, 10);
	return number;
}

/* A virtual machine may have room for hundreds more, and each would slow every fork. */
static int32_t present_cpus(void)
{
	long last = last_number_in("/sys/devices/system/cpu/present");

	return (int32_t)(last >= 0 ? last + 1 : sysconf(_SC_NPROCESSORS_CONF));
}

bool perf_rings_miss_a_cpu(void)
{
	return perf_rings.count && present_cpus() > perf_rings.cpus;
}

static char *explain(int error)
{
	long level = last_number_in("/proc/sys/kernel/perf_event_paranoid");

	if (error == ENOMEM)
		return xstrdup(REFUSED "perf events may lock no more memory; raise ulimit -l");
	if (error == EMFILE)
		return xstrdup(REFUSED "there are too few descriptors; raise ulimit -n");
	if (level == LONG_MIN && error != EPERM)
		return xstrdup(REFUSED "this kernel has no perf events");
	if (error == EACCES && level > 2)
		return xformat(REFUSED "kernel.perf_event_paranoid is %ld; run `sudo sysctl "
				       "kernel.perf_event_paranoid=2`",
			       level);
	if (error == EPERM || error == ENOSYS || error == EACCES)
		return xstrdup(REFUSED "a seccomp filter or a security module refuses "
				       "perf_event_open; in Docker, add --cap-add PERFMON");
	return xformat(REFUSED "perf_event_open failed: %s", strerror(error));
}

char *perf_rings_open(int epoll)
{
	int32_t cpus = present_cpus();
	uint64_t size = LARGEST_RING;
	int result;

	perf_rings.cpus = cpus;
	perf_rings.items = xcalloc(cpus, sizeof(struct perf_ring));
	while (size * cpus > ALL_RINGS && size > SMALLEST_RING)
		size /= 2;
	while ((result = open_rings(cpus, size)) == -ENOMEM && size > SMALLEST_RING)
		size /= 2;
	perf_rings.stack_bytes = size >= DEEP_COPY_RING ? DEEP_COPY : SHALLOW_COPY;
	for (size_t i = 0; i < perf_rings.count; i++)
		epoll_ctl(epoll, EPOLL_CTL_ADD, perf_rings.items[i].fd,
			  &(struct epoll_event){ .events = EPOLLIN });
	return result < 0 ? explain(-result) : NULL;
}

static void load(struct perf_ring *ring)
{
	uint64_t offset = ring->tail & (ring->size - 1);
	const struct perf_event_header *record = (const void *)(ring->data + offset);
	size_t first_part = ring->size - offset;

	ring->record = NULL;
	if (ring->tail == ring->head)
		return;
	if (record->size > first_part) {
		ring->scratch = ring->scratch ?: must_have(malloc(UINT16_MAX));
		memcpy(mempcpy(ring->scratch, record, first_part), ring->data,
		       record->size - first_part);
		record = (const void *)ring->scratch;
	}
	ring->record = record;
	if (record->type == PERF_RECORD_SAMPLE)
		ring->id = (const void *)(record + 1);
	else
		ring->id = (const struct perf_id *)((const char *)record + record->size) - 1;
}

void perf_ring_begin(struct perf_ring *ring)
{
	/* Pairs with the barrier in the kernel's perf_output_put_handle(). */
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	if (!ring->record)
		load(ring);
}

void perf_ring_next(struct perf_ring *ring)
{
	ring->tail += ring->record->size;
	/* We are done with the record. Pairs with the kernel's check for room. */
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	load(ring);
}
