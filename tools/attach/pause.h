/* Stops one thread with ptrace, and undoes what the stop did to the call that it was in. */
#ifndef LTTCTF_ATTACH_PAUSE_H
#define LTTCTF_ATTACH_PAUSE_H

#include <sys/user.h>

#include "tools/attach/tracee.h"
#include "tools/attach/tasks.h"

struct pause {
	int32_t tid; /* 0 once it has been released, or has ended */
	bool is_one_of_many; /* that the caller pauses at once */
	int signal; /* that it was about to receive */
	uint64_t start_ns;
	struct task task; /* as it is in the stop */
	struct user_regs_struct found; /* as it stopped */
	struct user_regs_struct resume; /* as it must go on */
	struct system_call call; /* the number is -1 if it was in none */
	bool was_waiting; /* the stop interrupted that call */
};

/*
 * `asleep` is the call that /proc showed the thread in, or NULL. Returns 0 if it has stopped for
 * us; -EAGAIN if it had something else to do first, or has ended; -ESTALE if it runs another image
 * by now; or ptrace's error. Call pause_end() in any case.
 */
int pause_begin(struct pause *pause, const struct tracee *tracee, struct range place,
		const struct task *task, const struct system_call *asleep, bool is_one_of_many);

/* Lets it run until it enters or leaves a system call. Returns false if it did something else. */
bool pause_step(struct pause *pause, struct user_regs_struct *registers);

void pause_end(struct pause *pause);

/* The kernel's code for how the call restarts, such as ERESTARTSYS; or 0. */
unsigned int restart_code(const struct user_regs_struct *registers);

#endif
