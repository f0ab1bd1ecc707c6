/* What an attach is asked, and what it answers. */
#ifndef LTTCTF_ATTACH_REQUEST_H
#define LTTCTF_ATTACH_REQUEST_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define ATTACH_SECCOMP_OPTION "despite-seccomp"

enum attach_status {
	ATTACH_OK,
	/* Nothing can be seen of these, even from outside. */
	ATTACH_GONE, /* no such process, or a zombie */
	ATTACH_NOT_A_PROCESS, /* a thread's id, or a kernel thread */
	ATTACH_OWN, /* one of lttctf's processes */
	ATTACH_NOT_PERMITTED, /* another user's, or not dumpable */
	/* These can still be observed from outside. */
	ATTACH_NO_PTRACE, /* Yama, or a seccomp filter on lttctf itself */
	ATTACH_TRACED, /* it has another tracer */
	ATTACH_STOPPED, /* by a signal, or frozen */
	ATTACH_SECCOMP,
	ATTACH_UNSUPPORTED, /* static, musl, an old glibc, another architecture or release */
	ATTACH_NO_SAFE_MOMENT,
	ATTACH_FAILED, /* the shim did not load, or its entry returned an error */
};

struct attach_request {
	int32_t pid;
	const char *shim; /* its path, as the caller sees it */
	bool is_despite_seccomp;
	/* attach_check() needs none of the rest. */
	const char *settings; /* for lttctf_attach(), with paths as the process sees them */
	unsigned int patience_ms; /* how long to look for a safe moment; 0 for the default */
};

struct attach_result {
	enum attach_status status;
	char *message; /* unless ATTACH_OK: the process, the cause and the way out, for say() */
	uint64_t pause_ns; /* from the stop of the thread until it was seen to have resumed */
	/* These are for the messages and the checks of tools/attach/ itself. */
	char name[16]; /* as in /proc/PID/comm */
	uid_t uid; /* effective, as the caller sees them */
	char *rundir; /* whose control file it maps, as /proc/PID/maps gives it, or NULL */
};

#endif
