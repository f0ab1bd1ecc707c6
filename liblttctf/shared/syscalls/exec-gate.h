/*
 * Lets lttctf-probe look at a program before it is executed. One that the shim cannot rewrite is
 * then seen from its first call, and eBPF need not be attached in case one should come. The probe
 * listens only while a session wants system calls.
 */
#ifndef LTTCTF_SHARED_SYSCALLS_EXEC_GATE_H
#define LTTCTF_SHARED_SYSCALLS_EXEC_GATE_H

#include <stdbool.h>
#include <stdint.h>

#define LTTCTF_EXEC_GATE_NAME "exec-gate"
#define LTTCTF_EXEC_NOTICE_SIZE 512

/* The path follows. The probe closes the connection when it is ready, perhaps after a notice. */
struct lttctf_exec_request {
	int32_t dirfd;
	uint32_t is_launcher; /* `lttctf run`, which the probe may also take by ptrace */
};

/*
 * Waits for at most a few seconds. Returns whether it has written a notice, which is worded to
 * follow the name of the calling program.
 */
bool lttctf_pass_exec_gate(const char *rundir, struct lttctf_exec_request request, const char *path,
			   char notice[LTTCTF_EXEC_NOTICE_SIZE]);

#endif
