/* Programs whose memory grows or stays level. MARK() is an event by which a test finds a moment. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096L
#define ENTRIES 500
#define ROUNDS 280
#define CHUNK (64 << 10)
#define WRITABLE (PROT_READ | PROT_WRITE)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)
#define MARK(number) free(malloc(700000 + (number)))

static void *cache[ENTRIES];
static void *kept;
static unsigned int seed = 1;
static size_t size_spread = 1;
static int is_random;

static void store(void *entry)
{
	static size_t next;
	size_t slot = is_random ? (size_t)rand_r(&seed) % ENTRIES : next++ % ENTRIES;

	free(cache[slot]);
	cache[slot] = entry;
}

static void put(void)
{
	size_t size = 1000 + rand_r(&seed) % size_spread;

	store(memset(malloc(size), 1, size)); /* @cache */
}

static void fill(void)
{
	for (int i = 0; i < ENTRIES; i++)
		put();
}

static void leak_chunk(void)
{
	memset(mmap(NULL, CHUNK, WRITABLE, PRIVATE, -1, 0), 1, CHUNK); /* @chunk */
}

static void wait_for_line(const char *said)
{
	char line[8];

	dprintf(STDOUT_FILENO, "%s\n", said);
	if (read(STDIN_FILENO, line, sizeof(line)) < 0)
		exit(1);
}

/* Each request replaces `entries` of the cache, and leaks a mapping and a small block. */
static void serve(int entries, int is_attached)
{
	fill();
	is_random = size_spread > 1;
	if (is_attached)
		wait_for_line("ready");
	MARK(1);
	for (int round = 0; round < ROUNDS; round++) {
		usleep(1000);
		for (int i = 0; i < entries; i++)
			put();
		leak_chunk();
		kept = malloc(100); /* @small */
		if (round == ROUNDS / 2)
			kept = calloc(1, 300000); /* @step */
	}
	MARK(2);
	if (is_attached)
		wait_for_line("done");
}

static void put_for_reader(void)
{
	put();
}

static void put_for_writer(void)
{
	put();
}

/* The cache passes from one stack to others, which share its malloc() or only its free(). */
static void refill(int shares_malloc)
{
	fill();
	MARK(1);
	for (int i = 0; i < ENTRIES * (shares_malloc ? 1 : 3); i++) {
		if (shares_malloc)
			i % 3 ? put_for_reader() : put_for_writer();
		else if (i % 3)
			store(malloc(1000));
		else
			store(calloc(1, 1000));
		kept = malloc(10); /* @beside */
	}
	MARK(2);
}

/* Maps and unmaps at random, and prints how many bytes /proc shows as accessible afterwards. */
static void map_at_random(void)
{
	enum { PAGES = 256 };
	/* The kernel puts nothing else in holes this far from the libraries. */
	char *area = mmap((void *)(1L << 44), PAGES * PAGE, PROT_NONE, PRIVATE, -1, 0);
	unsigned long start, end, sum = 0;
	char access[8];
	FILE *maps;

	for (int i = 0; i < 500; i++) {
		char *at = area + rand_r(&seed) % (PAGES - 16) * PAGE;
		char *to = area + rand_r(&seed) % (PAGES - 16) * PAGE;
		size_t size = 1 + rand_r(&seed) % (16 * PAGE);
		int protection = rand_r(&seed) % 3 ? WRITABLE : PROT_NONE;

		/* A range that fails halfway, or spans several mappings, would have no one answer.
		 */
		switch (rand_r(&seed) % 4) {
		case 0:
			munmap(at, size);
			break;
		case 1:
			if (!msync(at, size, MS_ASYNC))
				mprotect(at, size, protection);
			break;
		case 2:
			if (!msync(at, PAGE, MS_ASYNC))
				kept = mremap(at, PAGE, size, MREMAP_MAYMOVE | MREMAP_FIXED, to);
			break;
		default:
			kept = mmap(at, size, protection, PRIVATE | MAP_FIXED, -1, 0);
		}
	}
	maps = fopen("/proc/self/maps", "r");
	while (fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, access) == 3) {
		start = start > (unsigned long)area ? start : (unsigned long)area;
		end = end < (unsigned long)area + PAGES * PAGE ? end :
								 (unsigned long)area + PAGES * PAGE;
		sum += access[0] == 'r' && end > start ? end - start : 0;
	}
	printf("%lu\n", sum);
}

static void *remap(void *old)
{
	return mremap(old, 2 * PAGE, 300 * PAGE, MREMAP_MAYMOVE); /* @remapped */
}

static void map_in_all_ways(void)
{
	char *cut = mmap(NULL, 10 * PAGE - 1, WRITABLE, PRIVATE, -1, 0); /* @cut */
	char *covered = mmap(NULL, 8 * PAGE, WRITABLE, PRIVATE, -1, 0); /* @covered */
	char *reserved = mmap(NULL, 1 << 30, PROT_NONE, PRIVATE, -1, 0); /* @reserved */
	char *moved = mmap(NULL, 3 * PAGE, WRITABLE, PRIVATE, -1, 0); /* @moved */
	int fd = open("/proc/self/exe", O_RDONLY);
	pthread_t thread;

	munmap(cut + PAGE, 2 * PAGE);
	munmap(cut + 9 * PAGE, 1);
	munmap(cut + 1, PAGE);
	kept = mmap(covered + PAGE, 3 * PAGE, WRITABLE, PRIVATE | MAP_FIXED, -1, 0); /* @fixed */
	mprotect(reserved + PAGE, 20 * PAGE, WRITABLE);
	mprotect(reserved, 5 * PAGE, PROT_NONE);
	pthread_create(&thread, NULL, remap, moved);
	pthread_join(thread, NULL);
	kept = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0); /* @file */
	kept = mmap(NULL, 4 * PAGE, WRITABLE, MAP_SHARED | MAP_ANONYMOUS, -1, 0); /* @shared */
	kept = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, -1, 0);
	for (int i = 0; i < 3; i++)
		munmap(mmap(NULL, 6 * PAGE, WRITABLE, PRIVATE, -1, 0), 6 * PAGE); /* @brief */
	kept = sbrk(5000); /* @break */
	kept = sbrk(-1000);
}

static void bypass_libc(void)
{
	wait_for_line("ready");
	memset((void *)syscall(SYS_mmap, NULL, 32 << 20, WRITABLE, PRIVATE, -1, 0), 1, 32 << 20);
	wait_for_line("done");
}

static void allocate_briefly(void)
{
	for (int i = 0; i < 100; i++) {
		void *outer = malloc(10); /* @outer */
		void *inner = malloc(20); /* @inner */

		free(NULL);
		free(inner);
		free(outer);
		if (i % 4 == 0)
			free(realloc(calloc(1, 30), 4000)); /* @resized */
	}
}

int main(int argc, char **argv)
{
	const char *name = argv[1];

	size_spread = argc > 3 ? (size_t)atoi(argv[3]) : 1;
	if (strcmp(name, "serve") == 0 || strcmp(name, "attached") == 0)
		serve(atoi(argv[2]), *name == 'a');
	if (strcmp(name, "refill") == 0)
		refill(atoi(argv[2]));
	if (strcmp(name, "map") == 0)
		map_in_all_ways();
	if (strcmp(name, "random") == 0) {
		seed = atoi(argv[2]);
		map_at_random();
	}
	if (strcmp(name, "bypass") == 0)
		bypass_libc();
	if (strcmp(name, "temporary") == 0)
		allocate_briefly();
	for (int i = 0; strcmp(name, "big") == 0 && i < 100; i++)
		kept = malloc(1 << 20); /* @big */
	if (strcmp(name, "tidy") == 0) {
		fill();
		for (int i = 0; i < ENTRIES; i++)
			store(NULL);
	}
	return 0;
}
