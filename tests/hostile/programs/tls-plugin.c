/* With FILLER, a library that takes a word of static TLS. Without, a plugin with a tracepoint. */
#ifdef FILLER
static _Thread_local __attribute__((tls_model("initial-exec"))) long word;

long *address_of_word(void)
{
	return &word;
}
#else
#include <lttctf/tracepoint.h>

void *hit(void *argument)
{
	long number = (long)argument;

	TRACEPOINT(plugin, hit, number);
	return 0;
}
#endif
