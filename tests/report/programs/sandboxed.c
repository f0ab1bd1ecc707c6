/*
 * Usage: sandboxed seen|unseen|vfork NUMBER...
 * Installs a filter that kills for those system calls, and then uses descriptors that it made by
 * direct system calls. `unseen` goes past the shim, as inline assembly or a container would.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), _exit(1)))
#define STATEMENT(code, value) ((struct sock_filter)BPF_STMT(code, value))

static void confine(long (*call)(long, ...), char **numbers)
{
	struct sock_filter steps[64] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0) };
	struct sock_fprog filter = { 1, steps };

	for (; *numbers; numbers++) {
		steps[filter.len++] =
			(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, atoi(*numbers), 0, 1);
		steps[filter.len++] = STATEMENT(BPF_RET, SECCOMP_RET_KILL_PROCESS);
	}
	steps[filter.len++] = STATEMENT(BPF_RET, SECCOMP_RET_ALLOW);
	MUST(!call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	MUST(!call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0L, &filter));
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	long (*direct)(long, ...) = dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall");
	int file = (int)syscall(SYS_openat, AT_FDCWD, "log", O_WRONLY | O_CREAT, 0600);
	int client = (int)syscall(SYS_socket, AF_INET, SOCK_STREAM, 0);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	int ends[2];
	int status;

	MUST(argc > 1 && !pipe(ends) && !bind(listener, (void *)&address, sizeof(address)));
	MUST(!getsockname(listener, (void *)&address, &(socklen_t){ sizeof(address) }));
	dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
	if (strcmp(argv[1], "vfork") != 0) {
		confine(strcmp(argv[1], "seen") == 0 ? syscall : direct, argv + 2);
	} else if (vfork() == 0) { /* NOLINT(*.vfork): it is what is tested */
		confine(syscall, argv + 2); /* NOLINT(*.Vfork): so is this */
		_exit(write(file, "", 0) != 0);
	} else {
		MUST(wait(&status) > 0 && !status);
	}
	MUST(!listen(listener, 1) && !syscall(SYS_connect, client, &address, sizeof(address)));
	MUST(write(client, "12345", 5) == 5 && write(file, "123", 3) == 3);
	MUST(vmsplice(ends[1], &(struct iovec){ &status, 1 }, 1, 0) == 1);
	_exit(0);
}
