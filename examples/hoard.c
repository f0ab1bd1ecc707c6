/* A server with a cache of a steady size, which forgets to unmap the buffer of each session. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ENTRIES 1000
#define ENTRY_SIZE 2000
#define BUFFER_SIZE (16 << 10)

static char *cache[ENTRIES];

static void remember(int key)
{
	free(cache[key % ENTRIES]);
	cache[key % ENTRIES] = calloc(1, ENTRY_SIZE);
}

static void open_session(void)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	char *buffer = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0);

	if (buffer != MAP_FAILED)
		memset(buffer, 1, BUFFER_SIZE);
}

int main(int argc, char **argv)
{
	int requests = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100000;

	for (int request = 0; request < requests; request++) {
		remember(request);
		if (request % 10 == 0) {
			open_session();
			usleep(2000);
		}
	}
	return 0;
}
