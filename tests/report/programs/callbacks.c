/* Has libc call back in ten ways. Each callback ends with the call that $CALL names. */
#include <ftw.h>
#include <link.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *(*volatile allocate)(size_t) = malloc;
static char *(*volatile duplicate)(const char *) = strdup;

static const char *chosen_call(void)
{
	const char *call = getenv("CALL");

	return call ? call : "";
}

/* It ignores its arguments and its result does no harm, so it serves as every kind of callback. */
__attribute__((constructor, destructor)) static void callback(void)
{
	static regex_t pattern;
	const char *call = chosen_call();

	if (strcmp(call, "malloc") == 0)
		allocate(100);
	else if (strcmp(call, "strdup") == 0)
		duplicate("text");
	else if (strcmp(call, "regcomp") == 0)
		regcomp(&pattern, "a+b", REG_EXTENDED);
	else if (strcmp(call, "fopen") == 0)
		fopen("/dev/null", "r");
	else
		tzset();
}

static void *set_key(void *key)
{
	pthread_setspecific(*(pthread_key_t *)key, key);
	return NULL;
}

int main(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	void *any = callback;
	char pair[2] = { 0 };
	pthread_t thread;
	pthread_key_t key;

	pthread_once(&once, any);
	atexit(any);
	signal(SIGUSR1, any);
	raise(SIGUSR1);
	qsort(pair, 2, 1, any);
	nftw("/dev/null", any, 1, 0);
	if (strcmp(chosen_call(), "malloc") == 0)
		dl_iterate_phdr(any, NULL); /* The block's address, not being 0, stops it. */
	pthread_create(&thread, NULL, any, NULL);
	pthread_join(thread, NULL);
	pthread_key_create(&key, any);
	pthread_create(&thread, NULL, set_key, &key);
	pthread_join(thread, NULL);
	return 0;
}
