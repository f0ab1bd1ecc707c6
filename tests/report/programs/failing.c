/* Calls that fail in each of the ways that libc has. Nothing is asked of a name server. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static void *idle(void *argument)
{
	return argument;
}

static void results(void)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *answer;
	volatile size_t huge = (size_t)1 << 62;
	struct hostent entry, *found;
	DIR *folder = opendir(".");
	pthread_attr_t attributes;
	char buffer[1024];
	pthread_t thread;
	mtx_t mutex;
	int ends[2];
	int error;

	MUST(getaddrinfo("db", NULL, &hints, &answer) == EAI_NONAME);
	/* glibc refuses an IPv6 address as an IPv4 name by itself. */
	MUST(!gethostbyname("::1"));
	gethostbyname_r("::2", &entry, buffer, sizeof(buffer), &found, &error);
	MUST(!found && gethostbyname_r("127.0.0.1", &entry, buffer, 1, &found, &error) == ERANGE);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, huge);
	MUST(pthread_create(&thread, &attributes, idle, NULL) == EAGAIN);
	MUST(pthread_join(pthread_self(), NULL) == EDEADLK);
	MUST(posix_spawn(NULL, "/absent", NULL, NULL, (char *[]){ "", NULL }, environ) == ENOENT);
	MUST(!pipe2(ends, O_NONBLOCK) && posix_fallocate(ends[1], 0, 1) == ESPIPE);
	MUST(read(ends[0], buffer, 1) < 0 && errno == EAGAIN);
	MUST(!mtx_init(&mutex, mtx_timed) && !mtx_lock(&mutex));
	MUST(mtx_timedlock(&mutex, &(struct timespec){ 0 }) == thrd_timedout);
	MUST(!malloc(huge));
	MUST(!realloc(malloc(1), 0)); /* NOLINT(*.UnixAPI): its NULL is no failure */
	errno = EDOM;
	while (readdir(folder))
		continue;
	MUST(errno == EDOM);
	rewinddir(folder);
	MUST(!syscall(SYS_close, dirfd(folder)) && !readdir(folder) && errno == EBADF);
}

static void last(void)
{
	char name[16];

	for (int i = 0; i < 100; i++) {
		sprintf(name, "probe%d", i);
		MUST(access(name, F_OK));
	}
	MUST(open("settings", O_RDONLY) < 0);
	for (int i = 0; i < 100; i++)
		MUST(chdir("again"));
}

/* Loads each library. After one that follows a +, it prints what dlerror() says, twice. */
static void load(char **names)
{
	for (; *names; names++) {
		bool asks = **names == '+';

		printf("%d\n", dlopen(*names + asks, RTLD_NOW) != NULL);
		for (int i = 0; asks && i < 2; i++)
			printf("%s\n", dlerror() ?: "nothing");
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		results();
	else if (strcmp(argv[1], "last") == 0)
		last();
	else
		load(argv + 1);
	return 0;
}
