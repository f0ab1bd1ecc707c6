/* Serves 200 requests, one of them slow. With an argument, it puts that in a field and in its name.
 */
#include <pthread.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

static void parse(void)
{
	usleep(10);
}

static int descend(int depth)
{
	return depth ? 1 + descend(depth - 1) : 0;
}

static void serve(int id, const char *path) /* @serve */
{
	int parts[] = { id, 2 };

	TRACEPOINT_SPAN(app, request, id, path, LTTCTF_ARRAY(parts, parts, 2)); /* @span */
	parse();
	parse();
	if (id == 137)
		usleep(60000);
}

int main(int argc, char **argv)
{
	int depth = descend(999);

	if (argc > 1)
		pthread_setname_np(pthread_self(), argv[1]);
	for (int id = 0; id < 200; id++)
		serve(id, id % 4 ? "/list" : "/item");
	TRACEPOINT(app, note, (text, argc > 1 ? argv[argc - 1] : ""), depth);
	return 0;
}
