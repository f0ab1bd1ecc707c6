// Leaves descend() in the way that its argument names, and then sleeps for 200 ms in later().
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <unistd.h>

static sigjmp_buf back;
static const char *way;

extern "C" {

void on_signal(int)
{
	siglongjmp(back, 1);
}

__attribute__((noinline)) void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	else if (std::strcmp(way, "throw") == 0)
		throw levels;
	else if (std::strcmp(way, "signal") == 0)
		(void)std::raise(SIGUSR1);
	else if (std::strcmp(way, "jump") == 0)
		siglongjmp(back, 1);
}

__attribute__((noinline)) void later()
{
	usleep(200000);
}
}

int main(int, char **argv)
{
	static char signal_stack[1 << 16];
	const stack_t stack = { signal_stack, 0, sizeof(signal_stack) };
	struct sigaction action = {};

	action.sa_handler = on_signal;
	action.sa_flags = SA_ONSTACK;
	sigaltstack(&stack, nullptr);
	sigaction(SIGUSR1, &action, nullptr);
	way = argv[1];
	if (!sigsetjmp(back, 1)) {
		try {
			descend(3);
		} catch (int) {
			way = nullptr;
		}
	}
	later();
}
