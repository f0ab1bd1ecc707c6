#include "tools/probe/syscalls/ebpf-ring.h"

#include <linux/bpf.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/sys.h"

_Static_assert(WIRE_OWN_CALL_MARK == LTTCTF_OWN_SYSCALL_MARK, "eBPF cannot include sys.h");

/* A record that is being written holds up the later ones, whose times would then be wrong. */
#define LONGEST_WRITE_NS (100 * LTTCTF_NS_PER_MS)
/* The kernel reads this position at each record, so it is not stored each time. */
#define RELEASE_STEP 16384

static struct {
	uint64_t *consumed;
	const uint64_t *produced;
	const char *data; /* mapped twice in a row, so that no record wraps */
	uint64_t mask;
	uint64_t tail;
	uint64_t head; /* as last read */
} ring;

bool ebpf_ring_open(int map, uint32_t size)
{
	size_t page = getpagesize();
	void *ours = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	char *theirs = mmap(NULL, page + 2 * (size_t)size, PROT_READ, MAP_SHARED, map, (off_t)page);

	if (ours == MAP_FAILED || theirs == MAP_FAILED)
		return false;
	ring.consumed = ours;
	ring.produced = (const void *)theirs;
	ring.data = theirs + page;
	ring.mask = size - 1;
	return true;
}

static uint32_t length_at(const void *header)
{
	/* Pairs with the exchange in the kernel's bpf_ringbuf_commit(). */
	return __atomic_load_n((const uint32_t *)header, __ATOMIC_ACQUIRE);
}

size_t ebpf_ring_size_of(const struct wire_head *record)
{
	return length_at((const char *)record - BPF_RINGBUF_HDR_SZ);
}

static uint64_t end_of(const struct wire_head *record)
{
	uint64_t start = (const char *)record - BPF_RINGBUF_HDR_SZ - ring.data;

	return ring.tail + ((start - ring.tail) & ring.mask) +
	       lttctf_round_up(BPF_RINGBUF_HDR_SZ + ebpf_ring_size_of(record), 8);
}

const struct wire_head *ebpf_ring_after(const struct wire_head *record)
{
	uint64_t position = record ? end_of(record) : ring.tail;
	uint64_t limit_ns = 0;
	const char *header;

	/* Pairs with the release in the kernel's __bpf_ringbuf_reserve(). */
	if (position == ring.head && ring.data)
		ring.head = __atomic_load_n(ring.produced, __ATOMIC_ACQUIRE);
	if (position == ring.head)
		return NULL;
	header = ring.data + (position & ring.mask);
	while (length_at(header) & BPF_RINGBUF_BUSY_BIT) {
		limit_ns = limit_ns ?: lttctf_monotonic_ns() + LONGEST_WRITE_NS;
		if (lttctf_monotonic_ns() > limit_ns)
			return NULL;
		sched_yield();
	}
	return (const void *)(header + BPF_RINGBUF_HDR_SZ);
}

void ebpf_ring_release(const struct wire_head *record)
{
	ring.tail = end_of(record);
	/* Pairs with the acquire in the kernel's __bpf_ringbuf_reserve(). */
	if (ring.tail - *ring.consumed >= RELEASE_STEP)
		__atomic_store_n(ring.consumed, ring.tail, __ATOMIC_RELEASE);
}
