/* Loads a library again and again while another thread runs, or forbids new code and does so. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"

#define PR_SET_MDWE 65
#define TRAP_FLAG 0x100

static void *idle(void *unused)
{
	pause();
	return unused;
}

static void use_plugin(void)
{
	void *plugin = dlopen("./libplugin.so", RTLD_NOW);
	void *(*find)(const char *) = dlsym(plugin, "plugin_find");

	printf("%d %d\n", ((int (*)(int))dlsym(plugin, "plugin_run"))(5), !!find("plugin_run"));
	dlclose(plugin);
}

static void case_reload(void)
{
	pthread_create(&(pthread_t){ 0 }, NULL, idle, NULL);
	for (int i = 0; i < 3; i++)
		use_plugin();
}

static void case_forbid(void)
{
	if (prctl(PR_SET_MDWE, 1, 0, 0, 0) < 0)
		exit(77);
	use_plugin();
}

static void case_keep(void)
{
	printf("%d\n", !!dlopen("./libplugin.so", RTLD_NOW));
}

static void *bottom;
static int steps, short_walks;
static volatile bool is_stepping;

static void on_step(int number, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
	void *frames[64];
	int count = backtrace(frames, 64);

	(void)number;
	(void)info;
	bottom = bottom ?: frames[count - 1];
	steps++;
	short_walks += frames[count - 1] != bottom;
	*flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

/* Walks the stack after each instruction of two calls. */
static void case_step(void)
{
	int (*run)(int) = dlsym(dlopen("./libplugin.so", RTLD_NOW), "plugin_run");

	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_step, .sa_flags = SA_SIGINFO },
		  NULL);
	run(1);
	is_stepping = true;
	raise(SIGTRAP);
	run(1);
	is_stepping = false;
	printf("%d %d\n", steps, short_walks);
}

int main(int argc, char **argv)
{
	(void)argc;
	CASE(reload)
	CASE(forbid)
	CASE(keep)
	CASE(step)
	return 2;
}
