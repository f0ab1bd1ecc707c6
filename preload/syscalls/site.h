/* A place where a module makes a system call, and the stub that stands in for it. */
#ifndef LTTCTF_PRELOAD_SYSCALLS_SITE_H
#define LTTCTF_PRELOAD_SYSCALLS_SITE_H

#include "preload/patch/module.h"

#define SYSCALL_SIZE 2
#define SITE_NEEDS_DECODER UINT8_MAX

enum site_kind {
	SITE_PLAIN,
	SITE_AFTER_RULES, /* the unwinding rules end just before it, as they do in clone() */
	SITE_CANCELLABLE, /* the window is a call of glibc's function for those; see hook.h */
};

/* All that a stub is made from, so that a site from the cache needs no decoder as a rule. */
struct syscall_site {
	uint32_t start; /* of the window, from the start of the module */
	uint32_t instructions; /* a bit for each byte where one starts */
	uint8_t size;
	uint8_t kind;
	uint8_t syscall_at;
	uint8_t displacement_at; /* of its one operand relative to rip, or 0, or SITE_NEEDS_DECODER
				  */
	uint8_t bytes[20];
};

/* Whether the module has just those bytes there, and the numbers make sense. */
bool site_is_in(const struct syscall_site *site, const struct patch_module *module);

/* Makes the stub, and lists the jump to it. */
bool site_patch(const struct syscall_site *site, struct patch_module *module);

#endif
