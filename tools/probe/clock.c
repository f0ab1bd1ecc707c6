#include "tools/probe/clock.h"

#include "liblttctf/shared/common-clock.h"

#define MAX_TRIES 8
/* A reading that took more cycles than this was interrupted, or missed the cache. */
#define NARROW_CYCLES 400

/* Cycles are interpolated between the last two readings, so that no error can build up. */
static struct reading {
	uint64_t ns;
	uint64_t cycles;
} earlier, later;

static double cycles_per_ns;
static uint64_t now_ns;
static int64_t kernel_offset_ns;

static uint64_t cycles_in_order(void)
{
	lttctf_cycles_fence();
	return lttctf_cycles();
}

static struct reading take_reading(void)
{
	uint64_t best_width = UINT64_MAX;
	struct reading best = { 0 };

	for (int try = 0; try < MAX_TRIES && best_width > NARROW_CYCLES; try++) {
		uint64_t before = cycles_in_order();
		uint64_t ns = lttctf_monotonic_ns();
		uint64_t width = cycles_in_order() - before;

		if (width < best_width) {
			best = (struct reading){ ns, before + width / 2 };
			best_width = width;
		}
	}
	return best;
}

void probe_clock_start(const struct lttctf_clock_origin *common)
{
	lttctf_use_common_clock(common);
	kernel_offset_ns = lttctf_own_clock_origin().offset_ns + lttctf_clock_shift_ns;
	earlier = later = take_reading();
	now_ns = later.ns;
}

uint64_t probe_clock_mark(void)
{
	earlier = later;
	later = take_reading();
	probe_clock_advance(earlier.ns);
	/* The counter may go back in a suspend. The daemon allows for that. */
	if (later.cycles < earlier.cycles)
		earlier.cycles = later.cycles;
	cycles_per_ns = later.ns > earlier.ns ? (double)(later.cycles - earlier.cycles) /
							(double)(later.ns - earlier.ns) :
						0;
	return later.ns;
}

void probe_clock_advance(uint64_t ns)
{
	if (ns > now_ns)
		now_ns = ns;
}

uint64_t probe_clock_from_kernel(uint64_t ns)
{
	return ns + (uint64_t)kernel_offset_ns;
}

uint64_t probe_now(void)
{
	return now_ns;
}

uint64_t probe_now_in(enum lttctf_clock clock)
{
	if (clock != LTTCTF_CLOCK_CYCLES)
		return now_ns;
	return earlier.cycles + (uint64_t)((double)(now_ns - earlier.ns) * cycles_per_ns);
}
