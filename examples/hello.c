/* cc hello.c $(pkg-config --cflags --libs lttctf) && lttctf record -e 'hello:*' -- ./a.out */
#include <stdio.h>
#include <string.h>

#include <lttctf/tracepoint.h>

int main(void)
{
	const char *names[] = { "world", "tracer" };

	TRACEPOINT(hello, started);
	for (int i = 0; i < 2; i++) {
		const char *name = names[i];

		TRACEPOINT(hello, greeting, i, name, (length, strlen(name)));
		printf("Hello, %s!\n", name);
	}
	return 0;
}
