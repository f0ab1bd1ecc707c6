#include "preload/wrappers/jumps.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <string.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/segments.h"
#include "preload/event/wrap.h"

#define ENTRY_HOOK "__cyg_profile_func_enter"
#define FIELDS POINTER("stack_pointer", stack_pointer) POINTER("from", from)

/* clang-format off */
DEFINE_SITE(unwind_site, "func:unwind", FUNCTIONS, POINT, FIELDS)
/* clang-format on */

static atomic_bool has_instrumented_module;
static void *(*_Atomic real_begin_catch)(void *exception);

/* glibc stores it xor a secret, and on x86-64 rotated. */
static uintptr_t masked_stack_pointer(const jmp_buf buffer)
{
#if defined(__x86_64__)
	uintptr_t word = buffer->__jmpbuf[6];

	return word >> 17 | word << 47;
#else
	return buffer->__jmpbuf[13];
#endif
}

static __attribute__((noinline)) uintptr_t callers_stack_pointer(void)
{
	return (uintptr_t)__builtin_dwarf_cfa();
}

/* A buffer of our own, whose stack pointer is known, cancels the secret. */
static __attribute__((noinline)) void record_jump(const jmp_buf buffer)
{
	uintptr_t from = callers_stack_pointer();
	uintptr_t stack_pointer;
	jmp_buf own;

	(void)_setjmp(own);
	stack_pointer = masked_stack_pointer(buffer) ^ masked_stack_pointer(own) ^ from;
	RECORD_UNORDERED(unwind_site, FIELDS);
}

#define JUMP(symbol)                                                         \
	WRAPPER(void, symbol, jmp_buf buffer, int value)                     \
	{                                                                    \
		static void *cache;                                          \
		void (*real)(jmp_buf, int) = real_function(&cache, #symbol); \
                                                                             \
		if (has_instrumented_module && IS_ON(unwind_site))           \
			record_jump(buffer);                                 \
		real(buffer, value);                                         \
	}

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

void jumps_follow(void)
{
	has_instrumented_module = true;
}

void jumps_record_catch(const void *stack_pointer, const void *from)
{
	RECORD_UNORDERED(unwind_site, FIELDS);
}

static void *begin_catch(void *exception)
{
	jumps_record_catch(__builtin_dwarf_cfa(), NULL);
	return real_begin_catch(exception);
}

static void redirect_catch(const struct dl_phdr_info *object, const char *name, void *const *slot)
{
	if (strcmp(name, BEGIN_CATCH) == 0)
		patch_word(object, slot, (uintptr_t)*slot, (uintptr_t)begin_catch);
}

/* NULL if there are several, since we cannot tell which C++ runtime a module would get. */
static void *only_begin_catch(void)
{
	void *only = NULL;

	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		void *function = dynsym_find_function(map, BEGIN_CATCH);

		if (function && only)
			return NULL;
		only = function ?: only;
	}
	return only;
}

/* Exporting __cxa_begin_catch() would take over the exceptions of every program. */
void jumps_on_module_init(void *address)
{
	struct lttctf_lock_guard guard;
	struct dl_find_object module;
	struct dl_phdr_info object;
	void *function;

	if (_dl_find_object(address, &module) < 0 ||
	    !dynsym_imports(module.dlfo_link_map, ENTRY_HOOK))
		return;
	has_instrumented_module = true;
	function = dynsym_imports(module.dlfo_link_map, BEGIN_CATCH) ? only_begin_catch() : NULL;
	if (!function || !segments_of(module.dlfo_link_map, &object) || !lttctf_lock(&guard))
		return;
	real_begin_catch = function;
	patch_for_each_reference(&object, redirect_catch);
	patch_finish();
	lttctf_unlock(&guard);
}

void *jumps_hook_for(const struct link_map *module, const char *name, void *function)
{
	if (strcmp(name, ENTRY_HOOK) == 0)
		has_instrumented_module = true;
	if (strcmp(name, BEGIN_CATCH) != 0 || !dynsym_imports(module, ENTRY_HOOK) ||
	    (real_begin_catch && function != (void *)real_begin_catch))
		return NULL;
	real_begin_catch = function;
	return begin_catch;
}
