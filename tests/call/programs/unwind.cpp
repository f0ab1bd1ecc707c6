// Leaves call_back() by an exception, and then by a thread's cancellation.
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

#include "sample.h"

static void throw_seven()
{
	throw 7;
}

static void cancel_self()
{
	pthread_cancel(pthread_self());
	pause();
}

static void *be_cancelled(void *)
{
	call_back(cancel_self);
	return nullptr;
}

int main(int argc, char **)
{
	pthread_t thread;
	void *result;

	try {
		call_back(throw_seven);
	} catch (int number) {
		std::printf("caught %d\n", number);
	}
	if (argc == 1)
		return 0;
	pthread_create(&thread, nullptr, be_cancelled, nullptr);
	pthread_join(thread, &result);
	std::puts(result == PTHREAD_CANCELED ? "cancelled" : "returned");
}
