/*
 * What the attacher and the stub agree on. The stub is the code that a paused thread is sent
 * through: it loads the shim, calls its entry and resumes the thread, with no help from outside.
 * All offsets are in bytes, and each value is 64 bits wide.
 */
#ifndef LTTCTF_ATTACH_STUB_H
#define LTTCTF_ATTACH_STUB_H

/* Data at the start of the stub. Only a tracer can write there. */
#define STUB_MAILBOX 0 /* the mailbox's address, once there is one */
#define STUB_TIMEOUT 8 /* a timespec, for a call that is issued again */
#define STUB_TIMEOUT_USER 24 /* the thread that made it */
#define STUB_DATA_SIZE 32

/* The frame, on the thread's own stack. It starts with the ucontext that rt_sigreturn takes. */
#define FRAME_ALTSTACK 16
#define FRAME_REGISTERS 40
#define FRAME_RAX 144
#define FRAME_RCX 152
#define FRAME_RSP 160
#define FRAME_RIP 168
#define FRAME_FLAGS 176
#define FRAME_FPSTATE 224
#define FRAME_MASK 296
#define FRAME_RESTART 304 /* the kernel's code for how the call restarts, or 0 */
#define FRAME_WAKING 312 /* the signals that would have interrupted the call */
#define FRAME_ROUNDS 320 /* how many naps to give other threads to take such a signal */
#define FRAME_FEATURES 328 /* for XRSTOR, or 0 for FXRSTOR */
#define FRAME_AREA_SIZE 336
#define FRAME_SCRATCH 344
#define FRAME_SIZE 384 /* the FPU's state follows, aligned to 64 */

/* The area that the stub maps: a page that may become the mailbox, a stack, and the payload. */
#define AREA_PAYLOAD (260 * 1024)

#define PAYLOAD_TOKEN 0 /* written last; 0 means that the attacher has gone */
#define PAYLOAD_KEPT 8 /* how much of the area stays mapped */
#define PAYLOAD_MAILBOX 16
#define PAYLOAD_DLERROR_OFFSET 24 /* from errno to the state of dlerror() */
#define PAYLOAD_LOCK 32
#define PAYLOAD_DEADLINE 40 /* a timespec, for the lock */
#define PAYLOAD_MXCSR 56
#define PAYLOAD_ENTRY_NAME 64
#define PAYLOAD_SETTINGS 72
#define PAYLOAD_PATH 80
#define PAYLOAD_DIGITS 88 /* where in the path the memfd's number ends */
#define PAYLOAD_MEMFD_NAME 96
#define PAYLOAD_IMAGE 104
#define PAYLOAD_IMAGE_SIZE 112 /* 0 if the path is the shim's own */
#define PAYLOAD_FUNCTIONS 120
#define PAYLOAD_SIZE (PAYLOAD_FUNCTIONS + 8 * CALL_COUNT)

#define CALL_ERRNO_LOCATION 0
#define CALL_REGISTER_ATFORK 1
#define CALL_CXA_FINALIZE 2
#define CALL_TIMEDLOCK 3
#define CALL_UNLOCK 4
#define CALL_DLOPEN 5
#define CALL_DLSYM 6
#define CALL_DLERROR 7
#define CALL_COUNT 8

/* The mailbox stays mapped, so that the thread need not wait for the attacher to read it. */
#define MAILBOX_TOKEN 0 /* written last */
#define MAILBOX_STEP 8 /* the last step that was begun */
#define MAILBOX_RESULT 16 /* of that step */
#define MAILBOX_FORK_ROUNDS 24 /* while above 0, fork() takes naps */
#define MAILBOX_TEXT 32 /* from dlerror() */
#define MAILBOX_TEXT_SIZE 400

#define STEP_LOCK 1
#define STEP_MEMFD 2
#define STEP_DLOPEN 3
#define STEP_ENTRY 4

#define NAP_NS 200000
#define RED_ZONE 128
#define SYSCALL_SIZE 2

/* What a tracer sees of a call that the kernel may restart. See its include/linux/errno.h. */
#define ERESTARTSYS 512
#define ERESTARTNOINTR 513
#define ERESTARTNOHAND 514
#define ERESTART_RESTARTBLOCK 516

#ifndef __ASSEMBLER__
extern const char stub_start[], stub_end[];
/* A thread is sent to these as if it had just made a system call that ends there. */
extern const char stub_entry[], stub_transfer[];
/* Where the thread is when it has mapped the area. */
extern const char stub_mapped[];
#endif

#endif
