#include "preload/attach/stand-ins.h"

#include <string.h>
#include <sys/auxv.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/string-builder.h"
#include "preload/attach/changes.h"
#include "preload/attach/slots.h"
#include "preload/attach/unseen.h"
#include "preload/call/closure.h"
#include "preload/call/libraries.h"
#include "preload/call/span.h"
#include "preload/elf/binding.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"
#include "preload/image/allocators.h"
#include "preload/image/cxx-new-size.h"
#include "preload/image/notices.h"
#include "preload/wrappers/jumps.h"
#include "preload/wrappers/stdio-hooks.h"

#define FOR_EACH_OBJECT(object, only)                                            \
	for (const struct link_map *object = (only) ?: _r_debug.r_map; (object); \
	     (object) = (only) ? NULL : (object)->l_next)

static struct link_map shim;
static struct dl_phdr_info program;
static bool wraps_new;

/* An object is given by its dynamic section. */
static bool is_in(const Elf64_Dyn *object, const void *address)
{
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) == 0 && found.dlfo_link_map->l_ld == object;
}

static bool is_the_programs(const struct link_map *object)
{
	return object->l_ld != _DYNAMIC && object->l_addr != _r_debug.r_ldbase &&
	       object->l_addr != getauxval(AT_SYSINFO_EHDR);
}

static void begin(enum change_layer layer)
{
	struct dl_find_object found;

	if (!shim.l_ld && _dl_find_object(_DYNAMIC, &found) == 0) {
		shim = *found.dlfo_link_map;
		segments_of(_r_debug.r_map, &program);
	}
	changes_begin(layer);
}

static void finish(void)
{
	if (!changes_apply())
		notice_add(
			&lttctf_process.identity,
			"did not let some of its memory be changed, so some of its calls are not "
			"in the trace; start it under lttctf to see them");
	unseen_report();
}

/* The shim exports these too, but they have nothing to do after an attach. */
static bool is_no_wrapper(const char *name)
{
	return strncmp(name, "lttctf_", strlen("lttctf_")) == 0 || strcmp(name, "dladdr") == 0 ||
	       strcmp(name, "__gmon_start__") == 0 || strcmp(name, "__asan_default_options") == 0;
}

static bool may_be_wrapped(const char *name)
{
	/* The test spares hashing the many long names of C++. */
	if (name[0] == '_' && name[1] == 'Z')
		return wraps_new && (name[2] == 'n' || name[2] == 'd');
	return (dynsym_find_function(&shim, name) && !is_no_wrapper(name)) ||
	       strcmp(name, BEGIN_CATCH) == 0 || (wraps_new && allocators_have(name));
}

/* Not inlined, for the sake of the stack. */
static __attribute__((noinline)) void *old_wrapper_for(const char *name, void *function)
{
	char old_name[64];
	struct lttctf_string_builder text = lttctf_string_start(old_name, sizeof(old_name));

	lttctf_string_add(&text, "old_");
	lttctf_string_add(&text, name);
	if (dynsym_find_version(&shim, name, true) == dynsym_find_function(&shim, name) ||
	    function != real_function_find(old_name))
		return NULL;
	return dynsym_find_version(&shim, name, true);
}

/* A wrapper stands only for the very function that it calls. */
static void *wrapper_for(const struct link_map *object, const char *name, void *function)
{
	void *hook = jumps_hook_for(object, name, function);
	void *wrapper = dynsym_find_function(&shim, name);

	if (allocators_call_inside(object, name))
		return NULL;
	if (!wrapper)
		return hook						   ?:
			       allocators_hook_for(object, name, function) ?:
			       cxx_new_size_hook_for(name, function);
	/* What the program defines comes before a preloaded shim too. */
	if (segments_contain(&program, function) || is_in(_DYNAMIC, function))
		return NULL;
	if (function == real_function_find(name))
		return dynsym_find_function(_r_debug.r_map, name) ? NULL : wrapper;
	wrapper = old_wrapper_for(name, function);
	if (!wrapper)
		unseen_add_wrapped(object, name);
	return wrapper;
}

void stand_ins_add_wrappers(const struct link_map *only, bool traces_new)
{
	static const struct redirection wrappers = { may_be_wrapped, wrapper_for,
						     unseen_add_wrapped };

	wraps_new = traces_new;
	begin(LAYER_WRAPPERS);
	if (!only && traces_new)
		notice_untraced_allocators(&lttctf_process.identity);
	if (!only && !stdio_hooks_install(changes_plan))
		notice_add(&lttctf_process.identity, STDIO_NOTICE);
	FOR_EACH_OBJECT(object, only)
	{
		if (is_the_programs(object))
			slots_redirect(object, &wrappers);
	}
	finish();
}

static bool is_traced(const char *name)
{
	return call_function_named(name);
}

static void *closure_for(const struct link_map *object, const char *name, void *function)
{
	struct call_function *traced = call_function_named(name);

	(void)object;
	/* The program's linkage table may stand for the function, and has a slot of its own. */
	if (segments_contain(&program, function) && !dynsym_find_function(_r_debug.r_map, name))
		return NULL;
	if (call_closure_make(traced, function, call_span))
		return (void *)call_closure_find(traced, function);
	call_function_report(traced, LTTCTF_CALL_NO_MEMORY);
	return NULL;
}

static void report_definitions(const struct link_map *object)
{
	for (size_t i = 0; i < call_function_count; i++) {
		if (!dynsym_find_function(object, call_functions[i].name))
			continue;
		call_function_report(&call_functions[i], LTTCTF_CALL_BOUND);
		/* A plugin's functions are mostly found by dlsym(). */
		if (!binding_is_initial(object))
			unseen_add(object, call_functions[i].name);
	}
}

void stand_ins_add_closures(const struct link_map *only)
{
	static const struct redirection closures = { is_traced, closure_for, unseen_add };

	begin(LAYER_CALLS);
	FOR_EACH_OBJECT(object, only)
	{
		if (!is_the_programs(object))
			continue;
		report_definitions(object);
		/* A closure runs libffi's code, which must not call a closure in turn. */
		if (!is_in(object->l_ld, libffi.call))
			slots_redirect(object, &closures);
	}
	if (!call_closures_seal()) {
		call_functions_report_all(LTTCTF_CALL_NO_MEMORY);
		changes_abandon();
	}
	finish();
}
