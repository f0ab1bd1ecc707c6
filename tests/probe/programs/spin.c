/* Spends known amounts of processor time in known functions. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("")
/* Another build has another name here, and the same size. */
#ifndef HEAVY
#define HEAVY heavy
#endif

static volatile long sink;

static long used_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define FOR_MS(ms) for (long end = used_ms() + (ms); used_ms() < end;)
#define SPIN(ms, work) FOR_MS(ms) for (int i = 0; i < 200000; i++) sink += (work)

OWN_FRAME void HEAVY(long ms)
{
	SPIN(ms, 1); /* @heavy */
}

OWN_FRAME void light(int depth)
{
	if (depth)
		light(depth - 1);
	else
		SPIN(100, 2);
	KEEP_FRAME();
}

OWN_FRAME void both(void)
{
	HEAVY(300); /* @call */
	light(5);
	KEEP_FRAME();
}

OWN_FRAME void read_zeros(void)
{
	static char bytes[4 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	FOR_MS(400)
	sink += read(fd, bytes, sizeof(bytes));
}

/* Most of this is in the PLT, libc and the vDSO. */
OWN_FRAME void on_signal(int number)
{
	struct timespec now;

	SPIN(150, labs(number));
	SPIN(150, clock_gettime(CLOCK_MONOTONIC_COARSE, &now));
}

OWN_FRAME void under_large_frame(void)
{
	volatile char large[256 << 10];

	large[0] = 1;
	HEAVY(200);
	sink += large[0];
}

/* Calls a loop that has a frame pointer, in memory of its own, and names it only afterwards. */
OWN_FRAME void generate(void)
{
	/* push %rbp; mov %rsp, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
	static const char loop[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
	void *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	char path[64];
	FILE *map;

	memcpy(code, loop, sizeof(loop));
	mprotect(code, sizeof(loop), PROT_READ | PROT_EXEC);
	FOR_MS(300)
	((void (*)(long))code)(1000000);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx %zx JS:*loop (a.js:1)\n", (unsigned long)code, sizeof(loop));
	fclose(map);
	puts(path);
}

int main(int count, char **words)
{
	const char *mode = count > 1 ? words[1] : "";

	if (strcmp(mode, "kernel") == 0) {
		read_zeros();
	} else if (strcmp(mode, "signal") == 0) {
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
		raise(SIGUSR1);
	} else if (strcmp(mode, "large") == 0) {
		under_large_frame();
	} else if (strcmp(mode, "generate") == 0) {
		generate();
	} else if (strcmp(mode, "stay") == 0) {
		/* It spins for each line of its input. */
		for (int lines = 0; printf("%d\n", lines), fflush(stdout), getchar() != EOF;
		     lines++)
			HEAVY(200);
	} else {
		both();
	}
	KEEP_FRAME();
	return 0;
}
