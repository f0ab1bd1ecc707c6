/* The calls of @process that do not return to the same thread or process. */
#include "common.h"

static void by_abort(void)
{
	abort();
}

static void by_underscore_exit(void)
{
	_exit(7);
}

static void by_return(void)
{
}

static void by_daemon(void)
{
	CHECK(daemon(1, 1) == 0);
}

static void *name_and_return(void *value)
{
	pthread_setname_np(pthread_self(), "worker");
	mark();
	return value;
}

static void *leave(void *value)
{
	pthread_exit(value);
}

static void of_threads(void)
{
	pthread_join(start_thread(name_and_return, (void *)0x11), NULL);
	pthread_join(start_thread(leave, (void *)0x22), NULL);
}

SCENARIOS(SCENARIO(by_abort), SCENARIO(by_underscore_exit), SCENARIO(by_return),
	  SCENARIO(by_daemon), SCENARIO(of_threads))
