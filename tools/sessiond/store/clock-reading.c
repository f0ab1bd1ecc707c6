#include "tools/sessiond/store/clock-reading.h"

#include <stdio.h>
#include <string.h>
#include <sys/timerfd.h>

#define MAX_TRIES 64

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
struct clock_reading clock_reading_take(enum lttctf_clock clock, uint64_t max_width)
{
	struct clock_reading best = { .width = UINT64_MAX };

	for (int try = 0; try < MAX_TRIES && best.width > max_width; try++) {
		uint64_t before = read_in_order(clock);
		int64_t wall_ns = (int64_t)lttctf_clock_ns(CLOCK_REALTIME);
		int64_t monotonic_ns = (int64_t)lttctf_monotonic_ns();
		uint64_t width = read_in_order(clock) - before;

		if (width < best.width)
			best = (struct clock_reading){ before + width / 2, width, monotonic_ns,
						       wall_ns };
	}
	return best;
}

/* The timer never expires. The kernel cancels it at each step, and leaves it armed. */
int clock_steps_watch(void)
{
	static const struct itimerspec never = { .it_value.tv_sec = INT64_MAX };
	int timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	if (timer >= 0)
		timerfd_settime(timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
	return timer;
}
