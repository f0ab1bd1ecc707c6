/* Makes the cheapest system call. */
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/bench/programs/timing.h"

static void call(uint64_t first, uint64_t count)
{
	for (uint64_t turn = first; turn < first + count; turn++)
		syscall(SYS_getppid);
}

int main(int argc, char **argv)
{
	return bench_main(argc, argv, call);
}
