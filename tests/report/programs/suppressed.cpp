// Each function loses a block of its own size, so a sum of bytes tells which were suppressed.
#include <cstdlib>
#include <cstring>
#include <pthread.h>

#define APART __attribute__((noinline))

static void *volatile latest;
static void *volatile kept;

namespace shop
{
struct Cart {
	APART void fill(int)
	{
		latest = new char[1];
	}
};
} // namespace shop

extern "C" {
APART void by_malloc()
{
	latest = malloc(2); /* @malloc */
}

APART void by_calloc()
{
	latest = calloc(2, 2);
}

APART void by_strdup()
{
	latest = strdup("1234567");
}

static inline __attribute__((always_inline)) void inlined()
{
	latest = malloc(16);
}

APART void outer()
{
	inlined();
	by_calloc();
}

APART void *on_thread(void *)
{
	latest = realloc(malloc(1), 32);
	return latest = nullptr;
}

APART void reachable()
{
	kept = malloc(64);
}

// Leaves no stale pointer where a scan would look.
APART void clear_stack()
{
	volatile char room[65536];

	for (auto &byte : room)
		byte = 0;
}
}

int main()
{
	pthread_t thread;

	pthread_create(&thread, nullptr, on_thread, nullptr);
	pthread_join(thread, nullptr);
	shop::Cart().fill(0);
	by_malloc();
	by_strdup();
	outer();
	reachable();
	latest = nullptr;
	clear_stack();
	return 0;
}
