/*
 * A program with faults to find, for doc/getting-started.md. Four clerks fill orders, with a leak
 * and a hot lock. `./shop forever` never ends, and `./shop crash` dies at order 150.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#define CLERKS 4
#define ORDERS 200

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int last_order;
static bool is_endless, crashes;
static char *receipt;

static void take_stock(int id)
{
	pthread_mutex_lock(&stock_lock);
	usleep(id % 40 ? 300 : 4000);
	if (id % 10)
		free(receipt);
	receipt = calloc(1, 512);
	pthread_mutex_unlock(&stock_lock);
}

static void fill_order(int id, const char *item)
{
	TRACEPOINT_SPAN(shop, order, id, item); /* ends when the function returns */

	take_stock(id);
	if (crashes && id == 150)
		abort();
	usleep(500);
}

static void *clerk(void *unused)
{
	static const char *const items[] = { "tea", "bread", "soap" };
	int id;

	while ((id = ++last_order) <= ORDERS || is_endless)
		fill_order(id, items[id % 3]);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t clerks[CLERKS];
	int count = 0;

	is_endless = argc > 1 && strcmp(argv[1], "forever") == 0;
	crashes = argc > 1 && strcmp(argv[1], "crash") == 0;
	while (count < CLERKS && pthread_create(&clerks[count], NULL, clerk, NULL) == 0)
		count++;
	while (count)
		pthread_join(clerks[--count], NULL);
	free(receipt);
	return EXIT_SUCCESS;
}
