/*
 * Stands in for the shim, and spoils all that the stub must restore. It adds the thread's name to
 * the file `entered`. It calls the program's during_load() and during_attach(), if any.
 * Settings: SIGNAL=N to send to the process, and RESULT=N to return.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int lttctf_attach(const char *settings);

static int setting(const char *settings, const char *name)
{
	const char *at = strstr(settings, name);

	return at ? (int)strtol(at + strlen(name), NULL, 10) : 0;
}

static void call_program(const char *name)
{
	void (*hook)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);

	if (hook)
		hook();
}

__attribute__((constructor)) static void load(void)
{
	call_program("during_load");
}

int lttctf_attach(const char *settings)
{
	/* Plain calls would be cancellation points. */
	long fd = syscall(SYS_openat, AT_FDCWD, "entered", O_WRONLY | O_CREAT | O_APPEND, 0666);
	volatile char much_stack[100000];
	char name[32] = "";

	for (size_t i = 0; i < sizeof(much_stack); i += 512)
		much_stack[i] = 1;
	prctl(PR_GET_NAME, name);
	name[strlen(name)] = '\n';
	syscall(SYS_write, fd, name, strlen(name));
	syscall(SYS_close, fd);
	if (setting(settings, "SIGNAL="))
		kill(getpid(), setting(settings, "SIGNAL="));
	call_program("during_attach");
	(void)dlsym(RTLD_DEFAULT, "the stand-in's own error");
#ifdef __x86_64__
	__asm__ volatile("fninit; fldpi; fstp %%st(0); pcmpeqb %%xmm15, %%xmm15" ::: "xmm15");
	if (__builtin_cpu_supports("avx"))
		__asm__ volatile("vzeroall");
	if (__builtin_cpu_supports("avx512f"))
		__asm__ volatile("kxnorw %k1, %k1, %k1; vpxord %zmm31, %zmm31, %zmm31");
#endif
	errno = EDOM;
	return setting(settings, "RESULT=");
}
