/* Calls whose rows in the reports are easily taken for those of other calls. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static void *volatile block;

static void leak_more(void)
{
	block = malloc(1000);
}

/* The read that works takes longer than the one that fails. */
static int read_twice(void)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, 0), failures = 0;
	char count[8];

	timerfd_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 20000000 }, NULL);
	for (volatile int fd = timer; fd <= timer + 100; fd += 100)
		failures += read(fd, count, sizeof(count)) < 0;
	return failures;
}

int main(void)
{
	struct sockaddr_un address = { AF_UNIX, "absent.socket" };
	int client = socket(AF_UNIX, SOCK_STREAM, 0);

	block = malloc(500);
	leak_more();
	block = NULL;
	pthread_mutex_lock(&lock);
	/* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp) */
	pthread_cond_timedwait(&never, &lock, &(struct timespec){ 0 });
	pthread_mutex_unlock(&lock);
	return client < 0 || !connect(client, (struct sockaddr *)&address, sizeof(address)) ||
	       !read_twice();
}
