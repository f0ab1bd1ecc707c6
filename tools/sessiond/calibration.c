#include "tools/sessiond/calibration.h"

#include <stdio.h>
#include <uuid/uuid.h>

#include "tools/ctf/packet.h"

/* A pair is good to about 10 ns, so this gives the frequency to a few parts in a million. */
#define SHORTEST_MEASUREMENT_NS (5 * LTTCTF_NS_PER_MS)
#define TRIES_PER_PAIR 64

#define CLOCK_SOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

bool cycles_are_trusted(void)
{
	FILE *file = fopen(CLOCK_SOURCE_FILE, "re");
	char source[64] = "";
	bool trusted;

	if (!file)
		return false;
	trusted = fgets(source, sizeof(source), file) &&
		  strcmp(source, LTTCTF_CYCLES_SOURCE "\n") == 0;
	fclose(file);
	return trusted;
}

static uint64_t read_in_order(enum lttctf_clock clock)
{
	uint64_t ticks;

	lttctf_cycles_fence();
	ticks = lttctf_clock_read(clock);
	lttctf_cycles_fence();
	return ticks;
}

/* The narrowest of several tries is the one that nothing interrupted. */
static struct clock_pair take_pair(enum lttctf_clock clock, clockid_t system_clock)
{
	struct clock_pair best = { 0 };
	uint64_t narrowest = UINT64_MAX;

	for (int try = 0; try < TRIES_PER_PAIR; try++) {
		uint64_t before = read_in_order(clock);
		uint64_t ns = lttctf_clock_ns(system_clock);
		uint64_t width = read_in_order(clock) - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct clock_pair){ before + width / 2, ns };
		}
	}
	return best;
}

static uint64_t scale(uint64_t value, uint64_t multiplier, uint64_t divisor)
{
	return (uint64_t)((unsigned __int128)value * multiplier / divisor);
}

void calibration_start(struct calibration *calibration, enum lttctf_clock clock)
{
	*calibration =
		(struct calibration){ .clock = clock, .start = take_pair(clock, CLOCK_MONOTONIC) };
	calibration->earliest = calibration->start.ticks;
}

static uint64_t measure_frequency(const struct calibration *calibration)
{
	uint64_t ready_ns = calibration->start.ns + SHORTEST_MEASUREMENT_NS;
	struct timespec ready = { (time_t)(ready_ns / LTTCTF_NS_PER_SECOND),
				  (long)(ready_ns % LTTCTF_NS_PER_SECOND) };
	struct clock_pair end;

	while (lttctf_monotonic_ns() < ready_ns)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &ready, NULL);
	end = take_pair(calibration->clock, CLOCK_MONOTONIC);
	return scale(end.ticks - calibration->start.ticks, LTTCTF_NS_PER_SECOND,
		     end.ns - calibration->start.ns);
}

const struct ctf_clock *calibration_freeze(struct calibration *calibration)
{
	struct ctf_clock *frozen = &calibration->frozen;
	bool counts_cycles = calibration->clock == LTTCTF_CLOCK_CYCLES;
	struct clock_pair now;
	uint64_t running_ns;
	uint64_t zero_ns;

	/* Each time, since the calibration may come from an earlier daemon. */
	frozen->name = CTF_CLOCK_NAME;
	frozen->description = counts_cycles ? "cycle counter" : "CLOCK_MONOTONIC";
	if (calibration->is_frozen)
		return frozen;
	uuid_generate_random(frozen->uuid);
	frozen->frequency = counts_cycles ? measure_frequency(calibration) : LTTCTF_NS_PER_SECOND;

	now = take_pair(calibration->clock, CLOCK_REALTIME);
	running_ns = scale(now.ticks, LTTCTF_NS_PER_SECOND, frozen->frequency);
	/* Readers refuse a negative offset, which a machine that believes it is 1970 would give. */
	zero_ns = now.ns > running_ns ? now.ns - running_ns : 0;
	frozen->offset_seconds = zero_ns / LTTCTF_NS_PER_SECOND;
	frozen->offset_cycles =
		scale(zero_ns % LTTCTF_NS_PER_SECOND, frozen->frequency, LTTCTF_NS_PER_SECOND);
	calibration->is_frozen = true;
	return frozen;
}
