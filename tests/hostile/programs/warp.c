/*
 * Changes the false clocks, all at once: warp [ppb=DRIFT] [wall=NS] [counter=TICKS] [restart=1]
 * `wall` and `counter` are steps, and `restart` takes the counter back to 0.
 */
#include "warp.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"

static void change(struct warp_state *state, char *argument)
{
	char *const names[] = { "ppb", "wall", "counter", "restart", NULL };
	char *value;
	int name = getsubopt(&argument, names, &value);
	int64_t number = name >= 0 && value ? strtoll(value, NULL, 10) : 0;

	if (name == 0)
		state->parts_per_billion = number;
	else if (name == 1)
		state->wall_step_ns += number;
	else if (name == 2)
		state->counter_step += number;
	else if (name == 3)
		state->counter_step = -(int64_t)lttctf_cycles();
	else
		errx(EXIT_FAILURE, "there is no %s", value);
}

/* As the kernel cancels a timer. */
static void announce_step(void)
{
	int timer = open(getenv("WARP_STEPS") ?: "", O_WRONLY | O_NONBLOCK);

	if (timer >= 0 && write(timer, &(uint64_t){ 1 }, sizeof(uint64_t)) < 0)
		err(EXIT_FAILURE, "cannot announce the step");
}

int main(int argc, char **argv)
{
	int fd = open(getenv("WARP") ?: "", O_RDWR | O_CREAT, 0600);
	struct warp *warp =
		ftruncate(fd, sizeof(*warp)) < 0 ?
			MAP_FAILED :
			mmap(NULL, sizeof(*warp), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	struct warp_state *state;

	if (warp == MAP_FAILED || warp->current + 1 == WARP_MOST_STATES)
		err(EXIT_FAILURE, "cannot add to $WARP");
	state = &warp->states[warp->current + 1];
	*state = state[-1];
	for (int i = 1; i < argc; i++)
		change(state, argv[i]);
	state->since_ns = (int64_t)lttctf_monotonic_ns();
	state->gained_ns = warp_gain(state - 1, state->since_ns);
	warp->current++;
	if (state->wall_step_ns != state[-1].wall_step_ns)
		announce_step();
	return 0;
}
