/* Something of all that the page shows. See main() for the cases. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static void *volatile block;

static void growing(size_t size)
{
	block = malloc(size); /* @growing */
}

static void fixed(void)
{
	block = malloc(900);
}

static void order(int id, const char *item)
{
	TRACEPOINT_SPAN(shop, order, id, item);

	pthread_mutex_lock(&stock_lock);
	pthread_mutex_unlock(&stock_lock);
}

static void *clerk(void *item)
{
	pthread_setname_np(pthread_self(), "clerk");
	order(777, item);
	return NULL;
}

/* Order 777 is the slowest however busy the machine is, since the lock is held through the others.
 */
static void shop(char *item)
{
	pthread_t thread;

	pthread_mutex_lock(&stock_lock);
	pthread_create(&thread, NULL, clerk, item);
	while (__atomic_load_n(&stock_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	for (int id = 7770; id < 7780; id++) {
		TRACEPOINT_SPAN(shop, restock, id);

		TRACEPOINT_COUNTER(shop, stock, id - 7769);
		usleep(10000);
	}
	pthread_mutex_unlock(&stock_lock);
	pthread_join(thread, NULL);
	for (int id = 1; id <= 3; id++)
		order(id, "tea");
	growing(3000);
}

static void rare(int ticks)
{
	for (int id = 0; id < ticks; id++) {
		TRACEPOINT_SPAN(a, step, id);

		TRACEPOINT(a, tick, id);
		if (id % (ticks / 5) == 1234)
			TRACEPOINT(a, error, id);
	}
}

int main(int argc, char **argv)
{
	if (argc == 3 && strcmp(argv[1], "shop") == 0) {
		shop(argv[2]);
		return 3;
	}
	if (argc == 3 && strcmp(argv[1], "rare") == 0) {
		rare((int)strtol(argv[2], NULL, 10));
		return 0;
	}
	growing(argc == 1 ? 3000 : 1000);
	if (argc > 1)
		fixed();
	return 0;
}
