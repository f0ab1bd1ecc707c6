/* Every call of @process that returns. */
#include <grp.h>
#include <pty.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <threads.h>

#include "expect.h"

/* clang-format off */

#define T "thread=" P
#define ANY " ret=%ld errno=*", ret

static char *const arguments[] = { "true", "a b", NULL };

static void *rest(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static int leave(void *unused)
{
	pthread_exit(unused);
}

static void threads(void)
{
	const struct timespec past = { 0, 5 };
	pthread_t thread;
	thrd_t c11;

	SEE(pthread_create(&thread, NULL, rest, BAD), "pthread_create start_routine=" P " arg=0x8" OK " " T, AT(rest), thread);
	SEE(pthread_setname_np(thread, "worker"), "pthread_setname_np " T " name='worker'" OK, thread);
	SEE(pthread_tryjoin_np(thread, NULL), "pthread_tryjoin_np " T " ret=16 errno=16", thread);
	SEE(pthread_timedjoin_np(thread, NULL, &past), "pthread_timedjoin_np(" T " abstime_ns=5) ret=110 errno=110", thread);
#if __GLIBC_PREREQ(2, 31)
	SEE(pthread_clockjoin_np(thread, NULL, 1, &past), "pthread_clockjoin_np(" T " clockid=1 abstime_ns=5) ret=110 errno=110", thread);
#endif
	SEE(pthread_cancel(thread), "pthread_cancel " T OK, thread);
	SEE(pthread_join(thread, NULL), "pthread_join(" T ")" OK, thread);
	SEE(thrd_create(&c11, leave, BAD), "thrd_create func=" P " arg=0x8 ret=0", AT(leave));
	SEE(thrd_join(c11, NULL), "thrd_join(thr=" P ") ret=0", c11);
	SEE(pthread_detach(pthread_self()), "pthread_detach " T OK, pthread_self());
	SEE(prctl(PR_SET_NAME, "main", 0, 0, 0), "prctl option=15" OK);
}

static void wait_for_success(pid_t child)
{
	int status;

	SEE(waitpid(child, &status, 0), "waitpid(pid=%d options=0x0) ret=%d errno=0 wstatus=0", child, child);
}

static void forking(void)
{
	siginfo_t info;
	int status;
	pid_t child;

	if (!(child = fork()))
		_exit(3);
	SEE(child, "fork ret=%d errno=0", child);
	SEE(wait(&status), "wait() ret=%d errno=0 wstatus=768", child);
	if (!(child = _Fork()))
		_Exit(4);
	SEE(child, "fork ret=%d errno=0", child);
	SEE(waitid(P_PID, child, &info, WEXITED), "waitid(idtype=1 id=%d options=0x4)" OK " si_pid=%d si_code=1 si_status=4", child, child);
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested. */
	if (!(child = vfork()))
		_exit(5);
	SEE(child, "vfork() ret=%d errno=0", child);
	SEE(wait3(&status, 0, NULL), "wait3(options=0x0) ret=%d errno=0 wstatus=1280", child);
	if (!(child = forkpty(&status, NULL, NULL, NULL)))
		_exit(0);
	SEE(child, "forkpty ret=%d errno=0", child);
	SEE(wait4(child, NULL, 0, NULL), "wait4(pid=%d options=0x0) ret=%d errno=0 wstatus=-1", child, child);
	SEE(wait(NULL), "wait() ret=-1 errno=10 wstatus=-1");
}

static void executing(void)
{
#define FAILS(path, error) "execve(pathname='" path "' argc=2 *argv=[ 'true' 'a b' ]) ret=-1 errno=" #error
	SEE(execve("/none", arguments, environ), FAILS("/none", 2));
	SEE(execv("/dev", arguments), FAILS("/dev", 13));
	SEE(execvp("./none", arguments), FAILS("./none", 2));
	SEE(execvpe("./none", arguments, environ), FAILS("./none", 2));
	SEE(execl("/none", "true", "a b", NULL), FAILS("/none", 2));
	SEE(execle("/none", "true", "a b", NULL, environ), FAILS("/none", 2));
	SEE(execlp("./none", "true", "a b", NULL), FAILS("./none", 2));
	SEE(fexecve(99, arguments, environ), FAILS("(null)", 9));
#if __GLIBC_PREREQ(2, 34)
	SEE(execveat(99, "x", arguments, environ, 0), FAILS("x", 9));
#endif
	SEE(execve(BAD, arguments, environ), FAILS("(bad address)", 14));
	SEE(execve("/bin/true", arguments, BAD), FAILS("/bin/true", 14));
	SEE(execve("/bin/true", BAD, environ), "execve(pathname='/bin/true' argc=0 *) ret=-1 errno=14");
}

#define SPAWNED(path) "posix_spawn(path='" path "' argc=2 *argv=[ 'true' 'a b' ])"

static void spawning(void)
{
	pid_t child;
	FILE *stream;

	SEE(posix_spawn(&child, "/bin/true", NULL, NULL, arguments, environ), SPAWNED("/bin/true") OK " pid=%d", child);
	wait_for_success(child);
	SEE(posix_spawnp(&child, "true", NULL, NULL, arguments, environ), SPAWNED("true") OK " pid=%d", child);
	wait_for_success(child);
	SEE(posix_spawn(NULL, "./script", NULL, NULL, arguments, environ), SPAWNED("./script") " ret=8 errno=8 pid=0");
	SEE(system("exit 2"), "system(command='exit 2') ret=512 errno=0");
	SEE(stream = popen("exit 1", "r"), "popen(command='exit 1' type='r') ret=" P " errno=0 fd=4", ret);
	SEE(pclose(stream), "pclose(stream=" P " fd=4) ret=256 errno=0", AT(stream));
}

#ifdef __x86_64__
extern __typeof__(posix_spawn) old_posix_spawn, old_posix_spawnp;
int old_pthread_kill(pthread_t thread, int number);
OLD(posix_spawn, "GLIBC_2.2.5");
OLD(posix_spawnp, "GLIBC_2.2.5");
OLD(pthread_kill, "GLIBC_2.2.5");
#endif

static void versions(void)
{
#ifdef __x86_64__
	pid_t child;

	/* Unlike the new ones, these hand a file that has no #! line to the shell. */
	SEE(old_posix_spawn(&child, "./script", NULL, NULL, arguments, environ), SPAWNED("./script") OK " pid=%d", child);
	wait_for_success(child);
	SEE(old_posix_spawnp(&child, "./script", NULL, NULL, arguments, environ), SPAWNED("./script") OK " pid=%d", child);
	wait_for_success(child);
	SEE(pthread_kill(pthread_self(), 0), "pthread_kill(" T " sig=0)" OK, pthread_self());
	SEE(old_pthread_kill(pthread_self(), 99), "pthread_kill(" T " sig=99) ret=22 errno=22", pthread_self());
#endif
}

static void signalling(void)
{
	pid_t self = getpid();

	SEE(kill(self, 0), "kill(pid=%d sig=0)" OK, self);
	SEE(killpg(-1, 0), "killpg(pgrp=-1 sig=0) ret=-1 errno=22");
#if __GLIBC_PREREQ(2, 30)
	SEE(tgkill(self, self, 0), "tgkill(tgid=%d tid=%d sig=0)" OK, self, self);
#endif
	SEE(sigqueue(self, 0, (union sigval){ 0 }), "sigqueue(pid=%d sig=0)" OK, self);
	SEE(raise(SIGURG), "raise(sig=23)" OK);
}

static void identity(void)
{
	int user = getuid(), group = getgid();

	SEE(setuid(user), "setuid uid=%d" OK, user);
	SEE(seteuid(user), "seteuid euid=%d" OK, user);
	SEE(setreuid(-1, user), "setreuid ruid=-1 euid=%d" OK, user);
	SEE(setresuid(-1, -1, user), "setresuid ruid=-1 euid=-1 suid=%d" OK, user);
	SEE(setgid(group), "setgid gid=%d" OK, group);
	SEE(setegid(group), "setegid egid=%d" OK, group);
	SEE(setregid(-1, group), "setregid rgid=-1 egid=%d" OK, group);
	SEE(setresgid(-1, -1, group), "setresgid rgid=-1 egid=-1 sgid=%d" OK, group);
	SEE(setgroups(0, NULL), "setgroups size=0" ANY);
	SEE(initgroups("root", 5), "initgroups(user='root' group=5)*" ANY);
	SEE(setpgid(0, -1), "setpgid pid=0 pgid=-1 ret=-1 errno=22");
	SEE(setsid(), "setsid" ANY);
	SEE(chroot("/none"), "chroot path='/none' ret=-1 errno=2");
	SEE(unshare(CLONE_FS), "unshare flags=0x200" ANY);
	SEE(setns(99, CLONE_NEWNS), "setns fd=99 nstype=0x20000" ANY);
}

int main(void)
{
	int script;

	close_inherited();
	script = creat("script", 0700);
	CHECK(write(script, "exit 0\n", 7) == 7 && close(script) == 0);
	forking();
	executing();
	spawning();
	versions();
	signalling();
	identity();
	threads();
	ALSO("exit status=0");
	exit(0);
}
