#include "preload/call/bind.h"

#include <string.h>
#include <sys/auxv.h>

#include "preload/call/closure.h"
#include "preload/call/libraries.h"
#include "preload/call/span.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"

/* One walk over the definitions in the objects that are new. */
struct pass {
	dynsym_callback *callback;
	size_t objects_to_skip;
	bool has_found;

	const struct dl_phdr_info *object;
	struct link_map map;
	struct call_function *function;
};

struct object_count {
	const void *stop_at;
	size_t objects;
	unsigned long long loads;
};

/* If the shim wraps the function, only the wrapper is traced, or each call would show twice. */
static bool is_behind_wrapper(const struct pass *pass)
{
	const char *name = pass->function->name;
	const struct link_map *shim = _r_debug.r_map;

	while (shim && shim->l_ld != _DYNAMIC)
		shim = shim->l_next;
	return shim && shim->l_ld != pass->map.l_ld && dynsym_find_function(shim, name) &&
	       real_function_find(name) == dynsym_find_function(&pass->map, name);
}

static void make_closure(const Elf64_Sym *symbol, void *context)
{
	struct pass *pass = context;

	if (is_behind_wrapper(pass))
		return;
	if (call_closure_make(pass->function, dynsym_address(&pass->map, symbol), call_span))
		pass->has_found = true;
	else
		call_function_report(pass->function, LTTCTF_CALL_NO_MEMORY);
}

static void report_no_memory(const Elf64_Sym *symbol, void *context)
{
	(void)symbol;
	call_function_report(((struct pass *)context)->function, LTTCTF_CALL_NO_MEMORY);
}

/* The closure calls what the resolver chose, so it must not be taken for a resolver itself. */
static bool make_plain_function(const struct dl_phdr_info *object, const Elf64_Sym *symbol)
{
	Elf64_Sym plain = *symbol;
	uint64_t old;
	uint64_t new;

	plain.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
	memcpy(&old, symbol, sizeof(old));
	memcpy(&new, &plain, sizeof(new));
	return old == new || patch_word(object, symbol, old, new);
}

static void redirect_definition(const Elf64_Sym *symbol, void *context)
{
	struct pass *pass = context;
	const struct call_closure *closure =
		call_closure_find(pass->function, dynsym_address(&pass->map, symbol));
	uint64_t old = symbol->st_value;
	uint64_t new = (uintptr_t)closure - pass->map.l_addr;
	bool is_done;

	if (!closure || old == new || is_behind_wrapper(pass))
		return;
	is_done = patch_word(pass->object, &symbol->st_value, old, new);
	if (is_done && !make_plain_function(pass->object, symbol)) {
		patch_word(pass->object, &symbol->st_value, new, old);
		is_done = false;
	}
	call_function_report(pass->function, is_done ? LTTCTF_CALL_BOUND : LTTCTF_CALL_NO_MEMORY);
}

static int for_each_definition(struct dl_phdr_info *object, size_t size, void *context)
{
	struct pass *pass = context;

	(void)size;
	if (pass->objects_to_skip) {
		pass->objects_to_skip--;
		return 0;
	}
	/* Only libc calls the vDSO, whose pages are the kernel's. */
	if (segments_contain(object, (void *)getauxval(AT_SYSINFO_EHDR)))
		return 0;
	pass->object = object;
	pass->map = segments_link_map(object);
	for (size_t i = 0; i < call_function_count; i++) {
		pass->function = &call_functions[i];
		dynsym_for_each_version(&pass->map, pass->function->name, pass->callback, pass);
	}
	return 0;
}

static bool run_pass(dynsym_callback *callback, size_t old_objects)
{
	struct pass pass = { .callback = callback, .objects_to_skip = old_objects };

	dl_iterate_phdr(for_each_definition, &pass);
	return pass.has_found;
}

/* A lazy slot holds no function's address yet, so it is left for the loader. */
static void redirect_reference(const struct dl_phdr_info *object, const char *name,
			       void *const *slot)
{
	const struct call_function *function = call_function_named(name);
	const struct call_closure *closure = function ? call_closure_find(function, *slot) : NULL;

	if (closure && closure != *slot &&
	    !patch_word(object, slot, (uintptr_t)closure->target, (uintptr_t)closure))
		call_function_report(function, LTTCTF_CALL_NO_MEMORY);
}

static int redirect_references(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	/* A closure runs code of the shim and of libffi, which must not call a closure in turn. */
	if (segments_contain(object, _DYNAMIC) || segments_contain(object, libffi.call))
		return 0;
	patch_for_each_reference(object, redirect_reference);
	return 0;
}

static int count_object(struct dl_phdr_info *object, size_t size, void *context)
{
	struct object_count *count = context;

	(void)size;
	if (segments_contain(object, count->stop_at))
		return 1;
	count->objects++;
	count->loads = object->dlpi_adds;
	return 0;
}

size_t call_count_objects_before(const void *address)
{
	struct object_count count = { .stop_at = address };

	dl_iterate_phdr(count_object, &count);
	return count.objects;
}

void call_bind_new_objects(void)
{
	static unsigned long long loads_seen;
	struct object_count count = { 0 };
	size_t old_objects = 0;

	dl_iterate_phdr(count_object, &count);
	/* New objects are last. If some were unloaded again, redoing a few old ones is harmless. */
	if (count.loads - loads_seen < count.objects)
		old_objects = count.objects - (count.loads - loads_seen);
	loads_seen = count.loads;
	if (old_objects == count.objects || !run_pass(make_closure, old_objects))
		return;
	if (!call_closures_seal()) {
		run_pass(report_no_memory, old_objects);
		return;
	}
	run_pass(redirect_definition, old_objects);
	dl_iterate_phdr(redirect_references, NULL);
	patch_finish();
}
