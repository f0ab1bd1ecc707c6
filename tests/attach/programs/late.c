/*
 * Attaches the shim in $SHIM to itself, as the stub of `lttctf attach` does. Each argument is a
 * step, NAME or NAME:TEXT, and a step that finds something wrong ends the program with a message.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"

#ifdef WITH_TRACEPOINT
#include <lttctf/tracepoint.h>
#endif

#define CHECK(condition)                                             \
	do {                                                         \
		if (!(condition)) {                                  \
			fprintf(stderr, "failed: %s\n", #condition); \
			_exit(1);                                    \
		}                                                    \
	} while (0)

#define UNUSED __attribute__((unused))

#define BUSY_THREADS 4

#ifndef ROUNDS
#define ROUNDS 40
#endif

/* From late-library.c, if that is linked in. */
int library_sum(int left, int right) __attribute__((weak));

static int take_steps(char **argv);

static void *shim;
static void *plugin;
static atomic_bool should_stop;
static pthread_t threads[BUSY_THREADS];
static int channel[2];

/* Past every slot, so that neither the shim nor a trace knows of it. */
static long unseen_call(long number, long a, long b, long c)
{
	register long zero __asm__("r10") = 0;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(zero)
			 : "rcx", "r11", "memory");
	return number;
}

__attribute__((noinline)) void mark(const char *size)
{
	free(malloc(atoi(size)));
}

static void run(const char *command)
{
	const char *argv[] = { "sh", "-c", command, NULL };
	long child = unseen_call(SYS_fork, 0, 0, 0);
	int status = -1;

	if (child == 0)
		unseen_call(SYS_execve, (long)"/bin/sh", (long)argv, (long)environ);
	while (unseen_call(SYS_wait4, child, (long)&status, 0) == -EINTR)
		continue;
	CHECK(status == 0);
}

static void load(const char *path)
{
	shim = shim ?: dlopen(*path ? path : getenv("SHIM"), RTLD_NOW | RTLD_LOCAL);
	CHECK(shim);
}

static void load_from_memory(const char *path UNUSED)
{
	int fd = memfd_create("liblttctf-preload.so", 0);
	char text[64];

	snprintf(text, sizeof(text), "cat \"$SHIM\" >&%d", fd);
	run(text);
	snprintf(text, sizeof(text), "/proc/thread-self/fd/./././%d", fd);
	load(text);
	CHECK(access(((struct link_map *)shim)->l_name, F_OK) < 0);
	close(fd);
}

/* Commas stand for the ends of lines. It prints the result unless that is 0. */
static void attach(const char *text)
{
	char *settings = strdup(text);
	int (*entry)(const char *settings);
	int result;

	for (char *comma; (comma = strchr(settings, ','));)
		*comma = '\n';
	load("");
	entry = dlsym(shim, "lttctf_attach");
	errno = EDOM;
	result = entry(settings);
	CHECK(errno == EDOM);
	if (result)
		printf("%s\n", strerrorname_np(-result));
	fflush(stdout);
	free(settings);
}

/* Sets the flag, as the daemon does for `lttctf detach` before it changes the generation. */
static void ask_to_detach(const char *text UNUSED)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];

	while (fgets(line, sizeof(line), maps)) {
		const off_t offset = offsetof(struct lttctf_buffer_header, flags);
		uint64_t flags;
		int fd;

		if (!strstr(line, "/" LTTCTF_BUFFER_PREFIX))
			continue;
		*strchr(line, '\n') = '\0';
		fd = open(strchr(line, '/'), O_RDWR);
		CHECK(pread(fd, &flags, sizeof(flags), offset) == sizeof(flags));
		flags |= LTTCTF_BUFFER_DETACH;
		CHECK(pwrite(fd, &flags, sizeof(flags), offset) == sizeof(flags));
		close(fd);
		break;
	}
	fclose(maps);
}

static void attach_repeatedly(const char *text)
{
	for (int round = ROUNDS; round > 0; round--) {
		ask_to_detach("");
		attach(text);
		mark("4001");
	}
}

static void *read_zeros(void *unused)
{
	FILE *zeros = fopen("/dev/zero", "r");

	setvbuf(zeros, NULL, _IONBF, 0);
	while (!should_stop)
		CHECK(fgetc(zeros) == 0);
	return unused;
}

/* Each of these finds the process attached already. */
static void attach_while_reading(const char *text)
{
	CHECK(pthread_create(&threads[0], NULL, read_zeros, NULL) == 0);
	for (int round = 25 * ROUNDS; round > 0; round--)
		attach(text);
	should_stop = true;
	pthread_join(threads[0], NULL);
}

static void *attach_in_thread(void *text)
{
	attach(text);
	return NULL;
}

static void attach_on_small_stack(const char *text)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	CHECK(pthread_attr_setstacksize(&attributes, 16 << 10) == 0);
	CHECK(pthread_create(&thread, &attributes, attach_in_thread, (void *)text) == 0);
	pthread_join(thread, NULL);
}

static void call_libc(const char *text UNUSED)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	FILE *file = fopen("written", "w+");

	fputs("seven b", file);
	rewind(file);
	CHECK(fgetc(file) == 's');
	fclose(file);
	free(strdup("a text of 31 bytes, with a nul"));
	free(reallocarray(NULL, 7, 11));
	free(realpath(".", NULL));
	pthread_mutex_lock(&mutex);
	pthread_cond_signal(&condition);
	pthread_mutex_unlock(&mutex);
	usleep(17);
	CHECK(write(STDERR_FILENO, "", 0) == 0);
}

static void call_library(const char *text UNUSED)
{
	CHECK(library_sum(20, 22) == 42);
}

static void tracepoint(const char *text UNUSED)
{
#ifdef WITH_TRACEPOINT
	TRACEPOINT(late, point);
#endif
}

static void open_plugin(const char *path)
{
	plugin = dlopen(path, RTLD_LAZY | (getenv("DEEPBIND") ? RTLD_DEEPBIND : 0));
	CHECK(plugin);
}

static void call_plugin(const char *name)
{
	void (*function)(void) = dlsym(plugin, name);

	CHECK(function);
	function();
}

static void close_plugin(const char *text UNUSED)
{
	CHECK(dlclose(plugin) == 0);
}

static void forbid_new_privileges(const char *text UNUSED)
{
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
}

/* Accepts a connection from itself, or if that is done, writes to it. */
static void serve(const char *text UNUSED)
{
	static int connection;
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	struct sockaddr *name = (struct sockaddr *)&address;
	int listener;

	if (connection) {
		CHECK(send(connection, "", 1, 0) == 1);
		return;
	}
	listener = socket(AF_INET, SOCK_STREAM, 0);
	CHECK(bind(listener, name, sizeof(address)) == 0 && listen(listener, 1) == 0);
	CHECK(getsockname(listener, name, &(socklen_t){ sizeof(address) }) == 0);
	CHECK(connect(socket(AF_INET, SOCK_STREAM, 0), name, sizeof(address)) == 0);
	connection = accept(listener, NULL, NULL);
}

static void change_directory(const char *path)
{
	CHECK(chdir(path) == 0);
}

static void wait_for(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) < 0)
		CHECK(errno == EINTR);
	CHECK(status == 0);
}

static void fork_and_mark(const char *size)
{
	pid_t child = fork();

	if (child == 0) {
		mark(size);
		_exit(0);
	}
	wait_for(child);
}

/* The child takes the other steps, once its parent has gone. */
static void daemonize(const char *text UNUSED)
{
	pid_t parent = getpid();

	if (fork() != 0)
		_exit(0);
	while (kill(parent, 0) == 0)
		usleep(1000);
}

static void spawn_step(const char *step)
{
	char *argv[] = { program_invocation_name, (char *)step, NULL };
	pid_t child;

	CHECK(posix_spawn(&child, argv[0], NULL, NULL, argv, environ) == 0);
	wait_for(child);
}

static void *go_on(void *argv)
{
	run("until grep -q ') Z ' /proc/$PPID/stat; do sleep 0.01; done");
	exit(take_steps(argv));
}

static void *read_then_mark(void *size)
{
	CHECK(read(channel[0], &(char){ 0 }, 1) == 1);
	mark(size);
	return NULL;
}

/* It returns once the thread is in read(). */
static void block_thread(const char *size)
{
	CHECK(pipe(channel) == 0);
	CHECK(pthread_create(&threads[0], NULL, read_then_mark, (void *)size) == 0);
	run("while grep -qv ') S ' /proc/$PPID/task/*/stat; do sleep 0.01; done");
}

static void release_thread(const char *text UNUSED)
{
	CHECK(write(channel[1], "", 1) == 1);
	pthread_join(threads[0], NULL);
}

static void on_alarm(int number)
{
	(void)number;
	dup2(STDERR_FILENO, STDERR_FILENO);
}

static void *keep_busy(void *path)
{
	static atomic_int next_kind;
	int kind = next_kind++;

	while (!should_stop) {
		void *library = kind == 0 ? dlopen(path, RTLD_LAZY) : NULL;

		if (library) {
			((void (*)(void))dlsym(library, "library_allocate"))();
			dlclose(library);
		}
		if (kind == 1 && access("may-fork", F_OK) == 0)
			fork_and_mark("1");
		mark("1");
		usleep(kind == 3 ? 0 : 200);
	}
	return NULL;
}

static void start_busy_threads(const char *path)
{
	struct itimerval timer = { { 0, 1000 }, { 0, 1000 } };

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (int i = 0; i < BUSY_THREADS; i++)
		CHECK(pthread_create(&threads[i], NULL, keep_busy, (void *)path) == 0);
}

static void stop_busy_threads(const char *text UNUSED)
{
	should_stop = true;
	for (int i = 0; i < BUSY_THREADS; i++)
		pthread_join(threads[i], NULL);
}

/* Only a build with this takes addresses, since that changes how the functions are called. */
static void compare_pointers(const char *text UNUSED)
{
#ifdef WITH_POINTERS
	static void *saved[4];
	void *now[] = { (void *)free, dlsym(RTLD_DEFAULT, "free"), dlsym(RTLD_NEXT, "malloc"),
			dlsym(RTLD_DEFAULT, "lttctf_emit") };

	if (!saved[0])
		memcpy(saved, now, sizeof(now));
	CHECK(memcmp(saved, now, sizeof(now)) == 0);
#endif
}

/* A module that dlopen() has loaded keeps two hooks, and --call loads the last two of these. */
static bool is_left_out(const char *path)
{
	return strstr(path, "lttctf-preload") || strstr(path, "ld-linux") ||
	       strstr(path, "libffi") || strstr(path, "libgcc_s");
}

static int find_in_object(struct dl_phdr_info *object, size_t size UNUSED, void *found)
{
	for (int i = 0; !is_left_out(object->dlpi_name) && i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		void **word = (void *)((object->dlpi_addr + segment->p_vaddr) & -8);
		size_t count = segment->p_type == PT_LOAD ? segment->p_filesz / 8 : 0;
		struct dl_find_object owner;

		for (; count--; word++)
			*(int *)found += _dl_find_object(*word, &owner) == 0 &&
					 owner.dlfo_link_map == shim &&
					 *word != owner.dlfo_map_start;
	}
	return 0;
}

/* Prints how many words of the other objects point into the shim. */
static void count_hooks(const char *text UNUSED)
{
	int found = 0;

	dl_iterate_phdr(find_in_object, &found);
	printf("%d\n", found);
	fflush(stdout);
}

/* Does what a thread in the loader's resolver does last. */
static int overwrite_in_program(struct dl_phdr_info *object, size_t size UNUSED, void *name)
{
	void *wrapper = NULL;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		void **word = (void *)((object->dlpi_addr + segment->p_vaddr) & -8);
		struct dl_find_object owner;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
			continue;
		for (size_t count = segment->p_filesz / 8; count--; word++) {
			if (_dl_find_object(*word, &owner) == 0 && owner.dlfo_link_map == shim &&
			    (char *)*word - (char *)owner.dlfo_map_start ==
				    strtol(getenv("WRAPPER_OFFSET") ?: "0", NULL, 16))
				wrapper = *word = dlsym(RTLD_DEFAULT, name);
		}
	}
	CHECK(wrapper);
	return 1;
}

static void finish_resolving(const char *name)
{
	dl_iterate_phdr(overwrite_in_program, (void *)name);
}

static const struct step {
	const char *name;
	void (*run)(const char *text);
} steps[] = {
	{ "run", run },
	{ "load", load },
	{ "load-from-memory", load_from_memory },
	{ "attach", attach },
	{ "attach-on-small-stack", attach_on_small_stack },
	{ "attach-repeatedly", attach_repeatedly },
	{ "attach-while-reading", attach_while_reading },
	{ "ask-to-detach", ask_to_detach },
	{ "mark", mark },
	{ "call-libc", call_libc },
	{ "call-library", call_library },
	{ "tracepoint", tracepoint },
	{ "open-plugin", open_plugin },
	{ "call-plugin", call_plugin },
	{ "close-plugin", close_plugin },
	{ "forbid-new-privileges", forbid_new_privileges },
	{ "serve", serve },
	{ "chdir", change_directory },
	{ "fork", fork_and_mark },
	{ "daemonize", daemonize },
	{ "spawn", spawn_step },
	{ "block-thread", block_thread },
	{ "release-thread", release_thread },
	{ "start-busy-threads", start_busy_threads },
	{ "stop-busy-threads", stop_busy_threads },
	{ "compare-pointers", compare_pointers },
	{ "count-hooks", count_hooks },
	{ "finish-resolving", finish_resolving },
	{ 0 },
};

/* After the step end-main-thread, another thread takes the rest. */
static int take_steps(char **argv)
{
	for (; *argv; argv++) {
		size_t length = strcspn(*argv, ":");
		const struct step *step = steps;

		if (strcmp(*argv, "end-main-thread") == 0) {
			CHECK(pthread_create(&threads[0], NULL, go_on, argv + 1) == 0);
			pthread_exit(NULL);
		}
		while (step->name &&
		       (strncmp(step->name, *argv, length) != 0 || step->name[length]))
			step++;
		CHECK(step->name);
		step->run(*argv + length + ((*argv)[length] == ':'));
	}
	return 0;
}

int main(int argc UNUSED, char **argv)
{
	return take_steps(argv + 1);
}
