/*
 * Does known amounts of what each live view shows. Its arguments are steps, such as spans=10. The
 * step `obey` takes more from standard input, and answers each with a line, as `tell` expects.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

#define BLOCK_SIZE 1000
#define NAMED __attribute__((noinline))

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;

static NAMED void quick_span(long turn)
{
	TRACEPOINT_SPAN(work, quick, turn);
}

static void slow_span(long ms)
{
	TRACEPOINT_SPAN(work, slow, ms);
	usleep(ms * 1000);
}

static NAMED void write_file(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	if (fd < 0 || write(fd, "1234567", 7) != 7)
		err(1, "%s", path);
	close(fd);
}

static void send_datagram(void)
{
	struct sockaddr_in own = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	static int fd;

	if (!fd && ((fd = socket(AF_INET, SOCK_DGRAM, 0)) < 0 ||
		    bind(fd, (struct sockaddr *)&own, sizeof(own)) ||
		    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){ sizeof(own) }) ||
		    connect(fd, (struct sockaddr *)&own, sizeof(own))))
		err(1, "socket");
	if (send(fd, "ping", 4, 0) != 4 || recv(fd, (char[4]){ 0 }, 4, 0) != 4)
		err(1, "send");
}

static NAMED void keep_block(void)
{
	static void **blocks;
	void **block = malloc(BLOCK_SIZE);

	*block = blocks;
	blocks = block;
}

/* Each block is freed by whichever thread comes next, and each request is ended by it. */
static NAMED void *take_turns(void *count)
{
	static void *passed;

	for (long turn = 0; turn < (long)count; turn++) {
		pthread_mutex_lock(&ledger_lock);
		if (passed)
			TRACEPOINT_END(work, request, passed);
		free(passed);
		passed = malloc(BLOCK_SIZE);
		TRACEPOINT_BEGIN(work, request, passed);
		pthread_mutex_unlock(&ledger_lock);
	}
	return NULL;
}

static void contend(long count)
{
	pthread_t other;

	if (pthread_create(&other, NULL, take_turns, (void *)count))
		errx(1, "cannot start a thread");
	take_turns((void *)count);
	pthread_join(other, NULL);
}

static NAMED void burn(long ms)
{
	for (clock_t end = clock() + ms * CLOCKS_PER_SEC / 1000; clock() < end;) {
		for (volatile int turn = 0; turn < 1000000; turn++)
			continue;
	}
}

static void run_child(long turn)
{
	pid_t child = fork();

	if (!child) {
		quick_span(turn);
		write_file("/dev/null");
		keep_block();
		take_turns((void *)2);
		_exit(0);
	}
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		err(1, "fork");
}

static void begin_large_request(long key)
{
	char text[4000] = "";

	memset(text, 'x', sizeof(text) - 1);
	TRACEPOINT_BEGIN(work, large, key, text);
}

static void take_step(char *step)
{
	char *text = step + strcspn(step, "=");
	long number;

	if (*text)
		*text++ = '\0';
	number = strtol(text, NULL, 10);
	if (strcmp(step, "slow") == 0)
		return slow_span(number);
	if (strcmp(step, "file") == 0)
		return write_file(text);
	if (strcmp(step, "contend") == 0)
		return contend(number);
	if (strcmp(step, "burn") == 0)
		return burn(number);
	if (strcmp(step, "level") == 0)
		TRACEPOINT_COUNTER(work, depth, strtod(text, NULL));
	for (long turn = 0; turn < number; turn++) {
		char name[32];

		if (strcmp(step, "spans") == 0)
			quick_span(turn);
		else if (strcmp(step, "files") == 0 && sprintf(name, "file-%ld", turn))
			write_file(name);
		else if (strcmp(step, "misses") == 0 && sprintf(name, "none/%ld", turn))
			close(open(name, O_RDONLY));
		else if (strcmp(step, "reuse") == 0)
			TRACEPOINT_BEGIN(work, twice, 1);
		else if (strcmp(step, "sends") == 0)
			send_datagram();
		else if (strcmp(step, "unended") == 0)
			begin_large_request(turn);
		else if (strcmp(step, "begins") == 0)
			TRACEPOINT_BEGIN(work, job, turn);
		else if (strcmp(step, "ends") == 0)
			TRACEPOINT_END(work, job, turn);
		else if (strcmp(step, "keep") == 0)
			keep_block();
		else if (strcmp(step, "children") == 0)
			run_child(turn);
		else
			break;
	}
}

int main(int argc, char **argv)
{
	char line[4096];

	for (int i = 1; i < argc; i++) {
		while (strcmp(argv[i], "obey") == 0 && fgets(line, sizeof(line), stdin)) {
			line[strcspn(line, "\n")] = '\0';
			take_step(line);
			puts("0");
			fflush(stdout);
		}
		take_step(argv[i]);
	}
	return 0;
}
