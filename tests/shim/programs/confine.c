/* Usage: confine NUMBER... -- PROGRAM [ARG]...  Any other system call then kills the program. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "common.h"

#define STATEMENT(code, value) ((struct sock_filter)BPF_STMT(code, value))

int main(int argc, char **argv)
{
	struct sock_filter steps[2 * argc + 2];
	struct sock_fprog filter = { 0, steps };

	steps[filter.len++] =
		STATEMENT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
	while (strcmp(*++argv, "--") != 0) {
		steps[filter.len++] =
			(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, atoi(*argv), 0, 1);
		steps[filter.len++] = STATEMENT(BPF_RET, SECCOMP_RET_ALLOW);
	}
	steps[filter.len++] = STATEMENT(BPF_RET, SECCOMP_RET_KILL_PROCESS);
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
	return execv(argv[1], argv + 1);
}
