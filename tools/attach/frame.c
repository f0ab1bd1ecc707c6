#include "tools/attach/frame.h"

#include <cpuid.h>
#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "tools/attach/place.h"

#define WORD(frame, offset) ((frame)->words[(offset) / 8])
#define BIT(signal) (UINT64_C(1) << ((signal)-1))

/* glibc's own signals. */
#define SIGCANCEL 32
#define SIGSETXID 33
/*
 * A fault must reach its handler. A thread in setuid() waits for all the others to take SIGSETXID,
 * and holds a lock that dlopen() needs.
 */
#define NEVER_BLOCKED                                                                          \
	(BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE) | BIT(SIGTRAP) | BIT(SIGSYS) | \
	 BIT(SIGSETXID))
#define SIGNAL_ROUNDS 100

/* See "Managing State Using the XSAVE Feature Set" in Intel's manual. */
#define XSAVE_LEAF 13
#define XSAVE_SOFTWARE_BYTES 464
#define XSAVE_HEADER 512
#define XSAVE_MIN_SIZE 576
#define XSAVE_ALIGNMENT 64
#define FEATURES_LEGACY UINT64_C(3)
#define FEATURES_TILES (UINT64_C(3) << 17)

/* See the kernel's asm/ucontext.h. */
#define UC_SIGCONTEXT_SS 2
#define UC_STRICT_RESTORE_SS 4

_Static_assert(offsetof(ucontext_t, uc_stack) == FRAME_ALTSTACK &&
		       offsetof(ucontext_t, uc_mcontext) == FRAME_REGISTERS &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RAX]) == FRAME_RAX &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RCX]) == FRAME_RCX &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]) == FRAME_RSP &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]) == FRAME_RIP &&
		       offsetof(ucontext_t, uc_mcontext.gregs[REG_EFL]) == FRAME_FLAGS &&
		       offsetof(ucontext_t, uc_mcontext.fpregs) == FRAME_FPSTATE &&
		       offsetof(ucontext_t, uc_sigmask) == FRAME_MASK,
	       "the frame is a ucontext");

/* Up to the end of the last of these features. CPUID is slow in a virtual machine. */
static uint32_t xsave_size(uint64_t features)
{
	static uint32_t ends[64];
	uint32_t most = XSAVE_MIN_SIZE;

	for (unsigned int i = 2; i < 64; i++) {
		unsigned int size, offset, unused[2];

		if (!(features >> i & 1))
			continue;
		if (!ends[i]) {
			__cpuid_count(XSAVE_LEAF, i, size, offset, unused[0], unused[1]);
			ends[i] = offset + size;
		}
		most = ends[i] > most ? ends[i] : most;
	}
	return most;
}

/*
 * Keeps only the features that are in use. rt_sigreturn resets the others, and takes no more than
 * the thread is allowed, which for AMX is less than ptrace gives.
 */
static size_t trim_xsave(struct frame *frame)
{
	char *fpu = (char *)&WORD(frame, FRAME_SIZE);
	uint64_t enabled = WORD(frame, FRAME_SIZE + XSAVE_SOFTWARE_BYTES);
	uint64_t used = WORD(frame, FRAME_SIZE + XSAVE_HEADER) | FEATURES_LEGACY;
	uint32_t size = xsave_size(used);
	uint32_t magic = FP_XSTATE_MAGIC2;
	struct _fpx_sw_bytes bytes = {
		.magic1 = FP_XSTATE_MAGIC1,
		.extended_size = size + sizeof(magic),
		.xstate_bv = used,
		.xstate_size = size,
	};

	if (bytes.extended_size > MAX_FPU_SIZE)
		return 0;
	memcpy(fpu + XSAVE_SOFTWARE_BYTES, &bytes, sizeof(bytes));
	memcpy(fpu + size, &magic, sizeof(magic));
	WORD(frame, FRAME_FEATURES) = used | (enabled & ~FEATURES_TILES);
	return bytes.extended_size;
}

size_t frame_read(struct frame *frame, const struct pause *pause)
{
	struct iovec fpu = { &WORD(frame, FRAME_SIZE), MAX_FPU_SIZE };
	size_t size = 0;

	memset(frame, 0, sizeof(*frame));
	if (ptrace(PTRACE_GETREGSET, pause->tid, NT_X86_XSTATE, &fpu) == 0)
		size = trim_xsave(frame);
	else if (ptrace(PTRACE_GETFPREGS, pause->tid, NULL, fpu.iov_base) == 0)
		size = XSAVE_MIN_SIZE;
	/* In ppoll and the like, this gives the mask that the call will restore. */
	if (!size || ptrace(PTRACE_GETSIGMASK, pause->tid, 8, &WORD(frame, FRAME_MASK)) < 0)
		return 0;
	frame->size = FRAME_SIZE + size;
	/* The stub also calls a function of its own there. */
	return RED_ZONE + frame->size + XSAVE_ALIGNMENT + 32;
}

static void save_registers(struct frame *frame, const struct user_regs_struct *from)
{
	const uint64_t registers[] = {
		from->r8,
		from->r9,
		from->r10,
		from->r11,
		from->r12,
		from->r13,
		from->r14,
		from->r15,
		from->rdi,
		from->rsi,
		from->rbp,
		from->rbx,
		from->rdx,
		from->rax,
		from->rcx,
		from->rsp,
		from->rip,
		from->eflags,
		from->cs | from->ss << 48,
	};

	WORD(frame, 0) = UC_SIGCONTEXT_SS | UC_STRICT_RESTORE_SS;
	/* Flags that rt_sigreturn ignores, in case the stub cannot ask for the real ones. */
	WORD(frame, FRAME_ALTSTACK + offsetof(stack_t, ss_flags)) = INT32_MAX;
	memcpy(&WORD(frame, FRAME_REGISTERS), registers, sizeof(registers));
}

bool frame_enter_stub(struct frame *frame, const struct pause *pause, const struct tracee *tracee,
		      struct range place, size_t area_size)
{
	struct user_regs_struct registers = pause->resume;
	uint64_t address = (registers.rsp - RED_ZONE - frame->size) & -(uint64_t)XSAVE_ALIGNMENT;
	/* A signal that is ignored by default would interrupt another thread if it were blocked. */
	uint64_t held = (pause->task.caught | BIT(SIGCANCEL)) & ~NEVER_BLOCKED;
	uint64_t mask = WORD(frame, FRAME_MASK) | held;
	unsigned int code = restart_code(&registers);

	save_registers(frame, &registers);
	WORD(frame, FRAME_FPSTATE) = address + FRAME_SIZE;
	WORD(frame, FRAME_RESTART) = code;
	if (code != ERESTARTNOINTR)
		WORD(frame, FRAME_WAKING) = held & ~WORD(frame, FRAME_MASK) & ~pause->task.blocked;
	/* The kernel offers a signal for the process to its first thread, so leave it to that. */
	WORD(frame, FRAME_ROUNDS) = pause->tid == tracee->pid ? 0 : SIGNAL_ROUNDS;
	WORD(frame, FRAME_AREA_SIZE) = area_size;
	if (!tracee_write(tracee, address, frame->words, frame->size) ||
	    !place_write_stub(tracee, place, pause->tid))
		return false;
	registers.rsp = address;
	registers.rip = place_of(place, stub_entry);
	if (ptrace(PTRACE_SETREGS, pause->tid, NULL, &registers) < 0)
		return false;
	/* Only now is it certain that the stub will restore the mask. */
	ptrace(PTRACE_SETSIGMASK, pause->tid, sizeof(mask), &mask);
	return true;
}
