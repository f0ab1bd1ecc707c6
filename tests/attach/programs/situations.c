/*
 * Usage: situations NAME [COMMAND]...
 * Gets into a situation, prints "ready", and stays there. With -DOWN_ALLOCATOR it defines malloc.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define IS(wanted) (strcmp(name, wanted) == 0)
#define SMALL_STACK 16384

static const char *name;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;
static volatile bool is_loading, is_attaching, is_cancelled, stays_in_malloc;

void during_load(void);
void during_attach(void);

static void say(const char *line)
{
	if (write(1, line, strlen(line)) < 0)
		abort();
}

static void stay(void)
{
	say("ready\n");
	while (pause() < 0)
		;
}

#ifdef OWN_ALLOCATOR
static __attribute__((noinline)) void *take(size_t size)
{
	static char heap[1 << 22] __attribute__((aligned(16)));
	static size_t used;

	if (stays_in_malloc)
		stay();
	return heap + __atomic_fetch_add(&used, (size + 15) & ~(size_t)15, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void *malloc(size_t size)
{
	return take(size);
}

void *calloc(size_t count, size_t size)
{
	return take(count * size);
}

void *realloc(void *old, size_t size)
{
	return memmove(take(size), old ?: take(size), size);
}

void free(void *block)
{
	(void)block;
}
#endif

static void start(void *(*function)(void *), const char *thread_name, size_t stack_size)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	if (stack_size)
		pthread_attr_setstacksize(&attributes, stack_size);
	if (pthread_create(&worker, &attributes, function, NULL) != 0)
		abort();
	pthread_setname_np(worker, thread_name);
}

static void *idle(void *unused)
{
	while (pause() < 0)
		;
	return unused;
}

static void *in_epoll(void *unused)
{
	struct epoll_event event;

	epoll_wait(epoll_create1(0), &event, 1, -1);
	say("interrupted\n");
	return unused;
}

static void deadlock(void)
{
	pthread_mutex_lock(&held);
	say("ready\n");
	pthread_mutex_lock(&held);
}

static void *nearly_out_of_stack(void *unused)
{
	pthread_attr_t attributes;
	volatile char *rest;
	size_t size;
	void *end;

	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &end, &size);
	rest = alloca((size_t)((char *)&size - (char *)end) - 700);
	rest[0] = 0;
	return idle(unused);
}

static void on_signal(int number)
{
	(void)number;
	stay();
}

static int on_comparison(const void *left, const void *right)
{
	stay();
	return left == right;
}

static void on_request(int number)
{
	is_loading = number;
}

/* At SIGUSR1 it goes on in a library that was not there before. */
static int on_comparison_until_asked(const void *left, const void *right)
{
	signal(SIGUSR1, on_request);
	say("ready\n");
	while (!is_loading)
		;
	((void (*)(void))dlsym(dlopen("./spin.so", RTLD_NOW), "spin"))();
	return left == right;
}

static int on_module(struct dl_phdr_info *module, size_t size, void *unused)
{
	stay();
	return module && size && unused;
}

static int hold_loader(struct dl_phdr_info *module, size_t size, void *unused)
{
	is_loading = true;
	return idle(unused) && module && size;
}

static void *iterate(void *unused)
{
	dl_iterate_phdr(hold_loader, NULL);
	return unused;
}

/* It returns in the child. */
static void fork_during_iteration(void)
{
	start(iterate, "iterator", 0);
	while (!is_loading)
		sched_yield();
	if (fork() != 0)
		idle(NULL);
}

/* Uses up the padding after the code of each module whose name is in the list. */
static int fill_padding(struct dl_phdr_info *module, size_t size, void *list)
{
	int memory = open("/proc/self/mem", O_WRONLY);

	for (int i = 0; i < module->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->dlpi_phdr[i];
		uintptr_t end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && end % 4096 &&
		    strstr(list, *module->dlpi_name ? basename(module->dlpi_name) : "program") &&
		    pwrite(memory, "!", 1, (off_t)(end | 4095)) != 1)
			say("cannot write to code\n");
	}
	close(memory);
	return !size;
}

static void load_second_libc(bool starts_thread)
{
	void *libc = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);
	__typeof__(pthread_create) *create = libc ? dlsym(libc, "pthread_create") : NULL;

	if (!create || (starts_thread && create(&worker, NULL, idle, NULL) != 0))
		abort();
	if (starts_thread)
		deadlock();
}

static void enter_coroutine(void)
{
	char stack[SMALL_STACK];
	ucontext_t context;

	getcontext(&context);
	context.uc_stack.ss_sp = IS("coroutine") ? malloc(sizeof(stack)) : stack;
	context.uc_stack.ss_size = sizeof(stack);
	makecontext(&context, stay, 0);
	setcontext(&context);
}

static void on_cancel(void *unused)
{
	(void)unused;
	say("cleaned up\n");
}

static void *cancellable(void *unused)
{
	pthread_cleanup_push(on_cancel, NULL);
	stay();
	pthread_cleanup_pop(0);
	return unused;
}

/* The stand-in for the shim calls this in the paused thread. It waits for the main thread. */
void during_attach(void)
{
	is_attaching = true;
	while ((IS("cancel") || IS("exec")) && !is_cancelled)
		sched_yield();
}

static void await_attach(void)
{
	while (!is_attaching)
		usleep(1000);
}

/* The stand-in's constructor calls this. */
void during_load(void)
{
	is_loading = true;
	for (int i = 0; IS("fork") && i < 20; i++)
		select(0, NULL, NULL, NULL, &(struct timeval){ 0, 1000 });
	is_loading = false;
}

static void *fork_always(void *unused)
{
	for (int status = 0; status == 0;) {
		if (fork() == 0)
			_exit(is_loading);
		wait(&status);
	}
	say("forked during dlopen\n");
	return unused;
}

static void refuse_call(unsigned int number)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code }) < 0)
		abort();
}

static void start_threads(void)
{
	if (IS("choice"))
		start(in_epoll, "in-epoll", 0);
	if (IS("choice") || IS("main-ended") || IS("loader") || IS("fork") || IS("exec"))
		start(idle, "idle", 0);
	if (IS("small-stack"))
		start(idle, "small", SMALL_STACK);
	if (IS("full-stack"))
		start(nearly_out_of_stack, "full", 4 * (size_t)SMALL_STACK);
	if (IS("cancel")) {
		/* The first pthread_cancel() loads a library, and would have to wait for the stub.
		 */
		start(idle, "first", 0);
		pthread_cancel(worker);
		pthread_join(worker, NULL);
		start(cancellable, "cancellable", 0);
	}
	if (IS("fork"))
		start(fork_always, "forker", 0);
}

int main(int argc, char **argv)
{
	name = argc > 1 ? argv[1] : "";
	start_threads();
	if (IS("deadlock") || IS("small-stack") || IS("full-stack")) {
		deadlock();
	} else if (IS("handler")) {
		signal(SIGUSR1, on_signal);
		raise(SIGUSR1);
	} else if (IS("handler-of-wait")) {
		signal(SIGALRM, on_signal);
		sigprocmask(SIG_BLOCK, &(sigset_t){ { 1 << (SIGALRM - 1) } }, NULL);
		raise(SIGALRM);
		sigsuspend(&(sigset_t){ 0 });
	} else if (IS("callback")) {
		qsort((char[2]){ 0 }, 2, 1, on_comparison);
	} else if (IS("callback-in-new-library")) {
		qsort((char[2]){ 0 }, 2, 1, on_comparison_until_asked);
	} else if (IS("loader")) {
		dl_iterate_phdr(on_module, NULL);
	} else if (IS("coroutine") || IS("coroutine-on-main-stack")) {
		enter_coroutine();
	} else if (IS("forked-in-loader")) {
		fork_during_iteration();
	} else if (IS("no-room")) {
		dl_iterate_phdr(fill_padding, argv[2]);
	} else if (IS("second-libc") || IS("thread-of-second-libc")) {
		load_second_libc(!IS("second-libc"));
	} else if (IS("main-ended")) {
		say("ready\n");
		pthread_exit(NULL);
	} else if (IS("cancel")) {
		await_attach();
		pthread_cancel(worker);
		is_cancelled = true;
		pthread_join(worker, NULL);
		say("joined\n");
	} else if (IS("exec")) {
		say("ready\n");
		await_attach();
		execv(argv[2], argv + 2);
	} else if (IS("in-malloc")) {
		stays_in_malloc = true;
		free(malloc(1));
	} else if (IS("busy")) {
		say("ready\n");
		while (!is_cancelled)
			;
	} else if (IS("no-ptrace") || IS("no-memfd")) {
		refuse_call(IS("no-ptrace") ? SYS_ptrace : SYS_memfd_create);
		if (argc > 2)
			execv(argv[2], argv + 2);
	} else if (IS("not-dumpable")) {
		prctl(PR_SET_DUMPABLE, 0);
	} else if (IS("zombie")) {
		if (fork() == 0)
			_exit(0);
	}
	stay();
	return 0;
}
