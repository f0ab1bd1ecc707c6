/*
 * Preloaded, shows a process the false clocks of warp.h. The pipe $WARP_STEPS stands in for the
 * timer that tells of steps. With $WARP_COUNTER set, the daemon's and the workload's reads of the
 * cycle counter are trapped and answered here.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <ucontext.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "warp.h"

static const struct warp *warp;
static int (*quick_gettime)(clockid_t clock, struct timespec *time);

static int true_gettime(clockid_t clock, struct timespec *time)
{
	return quick_gettime ? quick_gettime(clock, time) :
			       (int)syscall(SYS_clock_gettime, clock, time);
}

static int64_t true_ns(clockid_t clock)
{
	struct timespec now;

	true_gettime(clock, &now);
	return now.tv_sec * (int64_t)LTTCTF_NS_PER_SECOND + now.tv_nsec;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	const struct warp_state *state;
	int64_t ns;

	if (!warp || (clock_id != CLOCK_REALTIME && clock_id != CLOCK_MONOTONIC))
		return true_gettime(clock_id, tp);
	state = &warp->states[warp->current];
	ns = warp_gain(state, true_ns(CLOCK_MONOTONIC));
	ns += true_ns(clock_id) + (clock_id == CLOCK_REALTIME ? state->wall_step_ns : 0);
	*tp = (struct timespec){ ns / LTTCTF_NS_PER_SECOND, ns % LTTCTF_NS_PER_SECOND };
	return 0;
}

int timerfd_create(int clock_id, int flags)
{
	(void)clock_id;
	return open(getenv("WARP_STEPS") ?: "", O_RDWR | flags);
}

#ifdef __x86_64__
static void answer_counter(int signal_number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const char *code = (const char *)registers[REG_RIP];
	bool is_rdtscp = memcmp(code, "\x0f\x01\xf9", 3) == 0;
	uint64_t ticks;

	(void)info;
	if (!is_rdtscp && memcmp(code, "\x0f\x31", 2) != 0) {
		signal(signal_number, SIG_DFL);
		return;
	}
	prctl(PR_SET_TSC, PR_TSC_ENABLE);
	ticks = lttctf_cycles() + warp->states[warp->current].counter_step;
	prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
	registers[REG_RAX] = (uint32_t)ticks;
	registers[REG_RDX] = (uint32_t)(ticks >> 32);
	registers[REG_RIP] += is_rdtscp ? 3 : 2;
}

/* The loader reads the counter too, so such a process can execute no other. */
static void trap_counter(void)
{
	struct sigaction action = { .sa_sigaction = answer_counter, .sa_flags = SA_SIGINFO };

	quick_gettime = NULL;
	sigaction(SIGSEGV, &action, NULL);
	prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}
#else
static void trap_counter(void)
{
	abort();
}
#endif

__attribute__((constructor)) static void start(void)
{
	int fd = open(getenv("WARP") ?: "", O_RDONLY);
	const char *name = program_invocation_short_name;

	warp = mmap(NULL, sizeof(*warp), PROT_READ, MAP_SHARED, fd, 0);
	if (warp == MAP_FAILED)
		abort();
	close(fd);
	quick_gettime = dlsym(RTLD_NEXT, "clock_gettime");
	if (getenv("WARP_COUNTER") && (strstr(name, "sessiond") || strstr(name, "workload")))
		trap_counter();
}
