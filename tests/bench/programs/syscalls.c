/* Makes the system call that its last argument names: getppid, or access with a path to record. */
#include <string.h>
#include <unistd.h>

#include "tests/bench/programs/timing.h"

static void call_getppid(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		KEEP(getppid());
}

static void call_access(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		KEEP(access(BENCH_PATH, F_OK));
}

int main(int argc, char **argv)
{
	return bench_main(argc - 1, argv,
			  strcmp(argv[argc - 1], "access") == 0 ? call_access : call_getppid);
}
