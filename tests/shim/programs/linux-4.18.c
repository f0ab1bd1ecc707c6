/* Usage: linux-4.18 PROGRAM [ARG]...  Refuses it the later system calls and requests, as 4.18 does.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "common.h"

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define FAIL(error) BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | (error))
#define FAIL_BETWEEN(call, index, first, last, error)                                              \
	LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 4), LOAD(args[index]),                      \
		BPF_JUMP(BPF_JMP | BPF_JGE, first, 0, 2), BPF_JUMP(BPF_JMP | BPF_JGT, last, 1, 0), \
		FAIL(error)

int main(int argc, char **argv)
{
	struct sock_filter steps[] = {
		LOAD(nr),
		BPF_JUMP(BPF_JMP | BPF_JGE, 424, 0, 1),
		FAIL(ENOSYS),
		FAIL_BETWEEN(SYS_madvise, 2, 20, 99, EINVAL),
		FAIL_BETWEEN(SYS_ptrace, 0, 0x420e, 0x42ff, EIO),
		FAIL_BETWEEN(SYS_fanotify_init, 0, 0x80, 0xffff, EINVAL),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(steps) / sizeof(*steps), steps };

	CHECK(argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
	return execvp(argv[1], argv + 1);
}
