#include "tools/sessiond/store/calibration.h"

#include <uuid/uuid.h>

#include "tools/ctf/write/packet.h"

/* A reading is good to about 10 ns, so this gives the frequency to a few parts in a million. */
#define SHORTEST_MEASUREMENT_NS ((int64_t)(5 * LTTCTF_NS_PER_MS))
/* Pairs need the frozen clock, so we freeze it after this long even if there is no trace yet. */
#define LONGEST_MEASUREMENT_NS ((int64_t)(50 * LTTCTF_NS_PER_MS))

#define NARROW_READING_NS 1000
#define TOLERANCE_NS 10000
/* An error is corrected over at least this long, so that no short duration is distorted. */
#define SHORTEST_SLEW_NS (100 * LTTCTF_NS_PER_MS)
/* The kernel steers its clocks by up to a tenth. More than an eighth is a jump of the counter. */
#define STEERING_DIVISOR 8
/* A measured frequency is wrong by less than one part in this many. */
#define ERROR_DIVISOR 1000
/* This is far more than the counters of two processors differ by. */
#define SKEW_NS LTTCTF_NS_PER_MS

static uint64_t scale(uint64_t value, uint64_t multiplier, uint64_t divisor)
{
	return (uint64_t)((unsigned __int128)value * multiplier / divisor);
}

static uint64_t ticks_in(const struct calibration *calibration, uint64_t ns)
{
	return scale(ns, calibration->frozen.frequency, LTTCTF_NS_PER_SECOND);
}

static uint64_t pace_of(int64_t ns, uint64_t ticks)
{
	return ns > 0 && ticks ? scale(ns, UINT64_C(1) << CTF_PACE_SHIFT, ticks) : 0;
}

void calibration_start(struct calibration *calibration, enum lttctf_clock clock)
{
	*calibration =
		(struct calibration){ .clock = clock, .baseline = clock_reading_take(clock, 0) };
	calibration->earliest = calibration->baseline.ticks;
}

static struct clock_reading end_measurement(const struct calibration *calibration)
{
	uint64_t ready_ns = calibration->baseline.monotonic_ns + SHORTEST_MEASUREMENT_NS;
	uint64_t now;

	while ((now = lttctf_monotonic_ns()) < ready_ns)
		nanosleep(&(struct timespec){ .tv_nsec = (long)(ready_ns - now) }, NULL);
	return clock_reading_take(calibration->clock, 0);
}

/* A suspend spoils a measurement, since the counter may run on through it or start again. */
static uint64_t measure_frequency(struct calibration *calibration)
{
	struct clock_reading *start = &calibration->baseline;
	struct clock_reading end = end_measurement(calibration);

	if (end.ticks <= start->ticks || clock_step_between(start, &end) > (int64_t)SKEW_NS) {
		if (end.ticks <= start->ticks)
			calibration->earliest = 0;
		*start = end;
		end = end_measurement(calibration);
	}
	return scale(end.ticks - start->ticks, LTTCTF_NS_PER_SECOND, end.monotonic_ns - start->monotonic_ns) ?:
		       1;
}

/* If the counter began at the epoch, as qemu's does, an error must not put its zero earlier. */
static void fit_to_epoch(struct ctf_clock *clock, const struct clock_reading *now)
{
	uint64_t least =
		now->wall_ns > 0 ? scale(now->ticks, LTTCTF_NS_PER_SECOND, now->wall_ns) + 1 : 0;

	if (least > clock->frequency && least - clock->frequency < clock->frequency / ERROR_DIVISOR)
		clock->frequency = least;
}

const struct ctf_clock *calibration_freeze(struct calibration *calibration)
{
	struct ctf_clock *frozen = &calibration->frozen;
	bool counts_cycles = calibration->clock == LTTCTF_CLOCK_CYCLES;
	struct clock_reading now;
	int64_t running_ns;
	uint64_t zero_ns;

	/* Set these pointers each time, since the calibration may come from an earlier daemon. */
	frozen->name = CTF_CLOCK_NAME;
	frozen->description = counts_cycles ? "cycle counter" : "CLOCK_MONOTONIC";
	if (calibration->is_frozen)
		return frozen;
	uuid_generate_random(frozen->uuid);
	frozen->frequency = counts_cycles ? measure_frequency(calibration) : LTTCTF_NS_PER_SECOND;

	now = calibration->baseline = calibration->latest =
		clock_reading_take(calibration->clock, 0);
	fit_to_epoch(frozen, &now);
	running_ns = (int64_t)scale(now.ticks, LTTCTF_NS_PER_SECOND, frozen->frequency);
	/* Readers refuse a negative offset, which a machine that believes it is 1970 would give. */
	zero_ns = now.wall_ns > running_ns ? now.wall_ns - running_ns : 0;
	calibration->ahead_ns = now.wall_ns > running_ns ? 0 : running_ns - now.wall_ns;
	frozen->offset_seconds = zero_ns / LTTCTF_NS_PER_SECOND;
	frozen->offset_cycles = ticks_in(calibration, zero_ns % LTTCTF_NS_PER_SECOND);
	calibration->is_frozen = true;
	return frozen;
}

int64_t calibration_time_at(struct calibration *calibration, uint64_t ticks)
{
	struct ctf_clock_pairs pairs = calibration_pairs(calibration);

	return ctf_clock_pairs_to_ns(&pairs, &calibration->frozen, ticks, &(size_t){ 0 });
}

static const struct ctf_clock_pair *last_pair(const struct calibration *calibration)
{
	return calibration->pair_count ? &calibration->pairs[calibration->pair_count - 1] : NULL;
}

/* Returns what calibration_time_at() would give if the gradual correction that is under way were
 * over. */
static int64_t target_time_at(struct calibration *calibration, uint64_t ticks)
{
	const struct ctf_clock_pair *last = last_pair(calibration);

	if (!last || last->ticks <= ticks)
		return calibration_time_at(calibration, ticks);
	return last->ns -
	       (int64_t)scale(last->ticks - ticks, last->pace, UINT64_C(1) << CTF_PACE_SHIFT);
}

/* Merges a pair with the one before it. Returns how far that moves a time at most. */
static uint64_t merge_pair(const struct ctf_clock_pair *pair, struct ctf_clock_pair *merged)
{
	int64_t end_ns = (int64_t)ctf_clock_pair_to_ns(pair, pair[1].ticks);
	int64_t before_ns = (int64_t)ctf_clock_pair_to_ns(pair - 1, pair->ticks);
	int64_t ns;

	*merged = pair[-1];
	merged->pace = pace_of(end_ns - merged->ns, pair[1].ticks - merged->ticks);
	ns = (int64_t)ctf_clock_pair_to_ns(merged, pair->ticks);
	return llabs(ns - pair->ns) + llabs(ns - before_ns);
}

/* Drops the pair of the older half that matters least. Only a late snapshot can still need it. */
static void drop_one_pair(struct calibration *calibration)
{
	struct ctf_clock_pair *pairs = calibration->pairs;
	struct ctf_clock_pair merged;
	uint64_t least = UINT64_MAX;
	size_t chosen = 1;

	for (size_t i = 1; i < MAX_CLOCK_PAIRS / 2; i++) {
		uint64_t moved = merge_pair(&pairs[i], &merged);

		if (moved < least) {
			least = moved;
			chosen = i;
		}
	}
	merge_pair(&pairs[chosen], &merged);
	pairs[chosen - 1] = merged;
	memmove(&pairs[chosen], &pairs[chosen + 1],
		(MAX_CLOCK_PAIRS - chosen - 1) * sizeof(*pairs));
	calibration->pair_count--;
}

static void add_pair(struct calibration *calibration, struct ctf_clock_pair pair)
{
	if (calibration->pair_count == MAX_CLOCK_PAIRS)
		drop_one_pair(calibration);
	calibration->pairs[calibration->pair_count] = pair;
	/* If we are killed here, the next daemon must not count a pair that is missing. */
	atomic_signal_fence(memory_order_seq_cst);
	calibration->pair_count++;
}

static uint64_t current_pace(const struct calibration *calibration, const struct clock_reading *now)
{
	const struct clock_reading *baseline = &calibration->baseline;
	const struct ctf_clock_pair *last = last_pair(calibration);
	int64_t ns = now->monotonic_ns - baseline->monotonic_ns;
	uint64_t nominal = pace_of(LTTCTF_NS_PER_SECOND, calibration->frozen.frequency);
	uint64_t measured = pace_of(ns, now->ticks - baseline->ticks);
	uint64_t difference = measured > nominal ? measured - nominal : nominal - measured;

	if (ns >= SHORTEST_MEASUREMENT_NS && difference <= nominal / STEERING_DIVISOR)
		return measured;
	return last ? last->pace : nominal;
}

/* Steers new times gradually so that the present maps to `ns`, and then jumps by `jump_ns`. */
static void add_correction(struct calibration *calibration, const struct clock_reading *now,
			   int64_t ns, int64_t jump_ns)
{
	struct ctf_clock_pairs pairs = calibration_pairs(calibration);
	struct ctf_clock_pair slew = { .ticks = calibration->latest.ticks + 1 };
	struct ctf_clock_pair target = { now->ticks, ns, current_pace(calibration, now) };
	uint64_t soonest = slew.ticks + (jump_ns ? 1 : ticks_in(calibration, SHORTEST_SLEW_NS));
	uint64_t end = soonest > now->ticks ? soonest : now->ticks;

	slew.ns = calibration_time_at(calibration, slew.ticks);
	slew.pace =
		pace_of((int64_t)ctf_clock_pair_to_ns(&target, end) - slew.ns, end - slew.ticks);
	target.ticks = end;
	target.ns = (int64_t)ctf_clock_pair_to_ns(&slew, end) + jump_ns;
	calibration->pair_count = ctf_clock_pairs_until(&pairs, calibration->latest.ticks);
	add_pair(calibration, slew);
	add_pair(calibration, target);
	calibration->baseline = *now;
}

static void follow_wall_clock(struct calibration *calibration, const struct clock_reading *now)
{
	int64_t uncertainty_ns =
		TOLERANCE_NS + (int64_t)scale(now->width + calibration->latest.width,
					      LTTCTF_NS_PER_SECOND, calibration->frozen.frequency);
	int64_t step_ns = clock_step_between(&calibration->latest, now);
	int64_t ns = now->wall_ns + calibration->ahead_ns;
	int64_t error_ns = ns - target_time_at(calibration, now->ticks);
	int64_t ahead_ns = calibration->ahead_ns;

	if (llabs(step_ns) > uncertainty_ns && llabs(error_ns - step_ns) < llabs(error_ns)) {
		calibration->ahead_ns = step_ns < ahead_ns ? ahead_ns - step_ns : 0;
		if (step_ns > ahead_ns)
			add_correction(calibration, now, ns - step_ns, step_ns - ahead_ns);
		return;
	}
	/* The counter ran through a suspend, so this interval says nothing about the pace. */
	if (step_ns > uncertainty_ns)
		calibration->baseline = *now;
	if (llabs(error_ns) > uncertainty_ns)
		add_correction(calibration, now, ns, 0);
}

static void handle_counter_reset(struct calibration *calibration, struct clock_reading *now)
{
	const struct clock_reading *latest = &calibration->latest;
	int64_t elapsed_ns = now->monotonic_ns - latest->monotonic_ns;
	uint64_t elapsed = ticks_in(calibration, elapsed_ns > 0 ? elapsed_ns : 0);
	uint64_t expected = latest->ticks + elapsed;

	if (now->ticks + now->width + latest->width + elapsed / STEERING_DIVISOR +
		    ticks_in(calibration, SKEW_NS) >=
	    expected)
		return;
	calibration->bias_before = calibration->bias;
	calibration->bias += expected - now->ticks;
	calibration->reset_begin = latest->ticks;
	calibration->reset_end = now->ticks = expected;
}

uint64_t calibration_now(struct calibration *calibration)
{
	struct clock_reading now;

	if (!calibration->is_frozen &&
	    (int64_t)lttctf_monotonic_ns() - calibration->baseline.monotonic_ns <
		    LONGEST_MEASUREMENT_NS)
		return lttctf_clock_read(calibration->clock);
	calibration_freeze(calibration);
	now = clock_reading_take(calibration->clock, ticks_in(calibration, NARROW_READING_NS));
	now.ticks += calibration->bias;
	handle_counter_reset(calibration, &now);
	if (now.ticks > calibration->latest.ticks) {
		follow_wall_clock(calibration, &now);
		calibration->latest = now;
	}
	return calibration->latest.ticks;
}

uint64_t calibration_ticks_of(const struct calibration *calibration, uint64_t counter)
{
	uint64_t latest = calibration->latest.ticks;
	uint64_t ticks = counter + calibration->bias;

	if (ticks >= calibration->reset_begin && ticks <= latest + ticks_in(calibration, SKEW_NS))
		return ticks;
	ticks = counter + calibration->bias_before;
	return ticks < calibration->reset_end ? ticks : calibration->reset_end;
}
