/* More threads, spans and events than a page holds, with texts that swell when they are escaped. */
#include <pthread.h>
#include <string.h>

#include <lttctf/tracepoint.h>

static void *flood(void *unused)
{
	static int id;
	char text[400] = "";

	memset(text, '<', sizeof(text) - 1);
	for (int i = 0; i < 100; i++, id++) {
		TRACEPOINT_SPAN(app, span, id, text);
		TRACEPOINT(app, event, id);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < 1100; i++) {
		pthread_create(&thread, NULL, flood, NULL);
		pthread_join(thread, NULL);
	}
	return 0;
}
