#include "preload/function/patcher.h"

#include <string.h>

#include "liblttctf/shared/function-event.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "preload/function/backtrace.h"
#include "preload/function/choice.h"
#include "preload/function/hooks.h"
#include "preload/function/record.h"
#include "preload/function/safety.h"
#include "preload/function/symbols.h"
#include "preload/image/notices.h"
#include "preload/patch/stub.h"
#include "preload/wrappers/jumps.h"

#define CHUNK_SIZE ((256 << 10) - sizeof(struct patch_memory))
#define OCAML_COLLECTOR "caml_call_gc"
#define EXIT_HOOK ((uintptr_t)function_exit_hook)

/* The linker's name for the start of the shim. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

/* The work on one module. */
static struct work {
	struct patch_module *module;
	const char *path; /* a copy that lasts */
	struct safety safety;
	enum skip_reason obstacle; /* to all of its functions */
	bool is_runtime;
	size_t patched;
	char *free;
	size_t room;
} work;

static bool has_span_starts;

static void *take_memory(size_t size)
{
	size = lttctf_round_up(size, LTTCTF_DESCRIPTOR_ALIGNMENT);
	if (size > work.room) {
		work.free = patch_module_alloc(work.module, CHUNK_SIZE);
		work.room = work.free ? CHUNK_SIZE : 0;
	}
	if (size > work.room)
		return NULL;
	work.room -= size;
	work.free += size;
	return work.free - size;
}

static const char *keep_string(const char *text)
{
	char *copy = take_memory(strlen(text) + 1);

	return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static bool describe(struct lttctf_site *site, const char *name, enum lttctf_role role,
		     const struct lttctf_site *like_site)
{
	const struct lttctf_descriptor *like = like_site ? lttctf_site_descriptor(like_site) : NULL;
	struct lttctf_descriptor *descriptor =
		take_memory(lttctf_function_describe(NULL, name, role, like));

	if (!descriptor)
		return false;
	lttctf_function_describe(descriptor, name, role, like);
	lttctf_site_init(site, descriptor);
	return true;
}

static struct traced_function *make_function(const struct choice *choice, const char *symbol)
{
	const struct link_map shim = { .l_addr = (uintptr_t)&__ehdr_start, .l_ld = _DYNAMIC };
	const struct call_function *prototype = choice->prototype;
	bool has_result = prototype && prototype->result_type;
	struct traced_function *function =
		take_memory(sizeof(*function) + (2 + has_result) * sizeof(struct lttctf_site));

	if (!function ||
	    !describe(&function->sites[FUNCTION_BEGIN], choice->name, LTTCTF_ROLE_SPAN_BEGIN,
		      prototype ? &prototype->sites[LTTCTF_CALL_BEGIN] : NULL) ||
	    !describe(&function->sites[FUNCTION_END], choice->name, LTTCTF_ROLE_SPAN_END,
		      prototype ? &prototype->sites[LTTCTF_CALL_END] : NULL) ||
	    (has_result && !describe(&function->sites[FUNCTION_END_WITHOUT_RESULT], choice->name,
				     LTTCTF_ROLE_SPAN_END, NULL)))
		return NULL;
	work.path = work.path ?: keep_string(work.module->path);
	function->module = work.path;
	function->name = keep_string(choice->name);
	if (!function->module || !function->name)
		return NULL;
	function->is_chosen = true;
	function->prototype = prototype;
	function->needs_slow_path = prototype != NULL;
	/* A program may have its own strlen() or clock_gettime(). */
	function->may_serve_shim =
		work.is_runtime || (dynsym_find_function(work.module->object, symbol) &&
				    dynsym_imports(&shim, symbol));
	function->is_wrapped = function->may_serve_shim && dynsym_find_function(&shim, symbol);
	return function;
}

static bool add_hook(struct traced_function *function, struct patch_window window)
{
	struct patch_stub stub = patch_stub_open(work.module, window);

	patch_stub_add_with_constant(&stub, "\xff\x35", 2, (uintptr_t)function, window.start);
	patch_stub_jump(&stub, (uintptr_t)function_entry_hook, 0);
	function->body = patch_stub_here(&stub);
	patch_stub_move(&stub, window.start, window.end);
	patch_stub_jump(&stub, window.end, window.end);
	return patch_stub_finish(&stub);
}

static enum exception_role role_of(const char *symbol)
{
	if (symbol[0] != '_' || symbol[1] != '_')
		return EXCEPTION_NONE;
	if (strcmp(symbol, "__cxa_throw") == 0 || strcmp(symbol, "__cxa_rethrow") == 0)
		return EXCEPTION_THROWS;
	return strcmp(symbol, BEGIN_CATCH) == 0 ? EXCEPTION_CATCHES : EXCEPTION_NONE;
}

static enum skip_reason trace(const struct choice *choice, const char *symbol, uintptr_t address)
{
	struct traced_function *function;
	struct patch_window window;
	enum skip_reason reason = work.obstacle ?: safety_check(&work.safety, address, &window);

	if (reason)
		return reason;
	if (!stub_library_load())
		return SKIP_NO_LIBRARY;
	if (!has_span_starts || (!work.patched && !return_stubs_prepare(0, EXIT_HOOK)))
		return SKIP_NO_MEMORY;
	function = make_function(choice, symbol);
	if (function)
		function->exception_role = role_of(symbol);
	if (!function || !add_hook(function, window))
		return SKIP_NO_MEMORY;
	work.patched++;
	return SKIP_NONE;
}

static void watch_exceptions(const char *symbol, uintptr_t address)
{
	struct traced_function *function;
	struct patch_window window;

	if (work.obstacle || safety_check(&work.safety, address, &window))
		return;
	function = take_memory(sizeof(*function));
	if (function) {
		function->exception_role = role_of(symbol);
		add_hook(function, window);
	}
}

/* Each module has some from the toolchain, and no wildcard is meant for it. */
static bool is_start_up_code(const Elf64_Sym *symbol, const char *name)
{
	return !symbol->st_size || strcmp(name, "_start") == 0 ||
	       strcmp(name, "_dl_relocate_static_pie") == 0;
}

static void on_symbol(const Elf64_Sym *symbol, const char *name, bool is_exported, void *unused)
{
	static struct choice choice;
	bool is_chosen = choice_make(&choice, symbol, name, is_exported);
	enum skip_reason reason;
	uintptr_t address;

	(void)unused;
	if (!is_chosen && !role_of(name))
		return;
	address = (uintptr_t)dynsym_address(work.module->object, symbol);
	if (!patch_module_segment(work.module, address, PF_R | PF_X).end) {
		if (is_chosen && is_exported)
			skipped_add(work.module->path, choice.name, SKIP_ELSEWHERE);
		return;
	}
	if (!work.safety.module && !safety_open(&work.safety, work.module))
		work.obstacle = SKIP_NO_MEMORY;
	if (work.safety.flags && !safety_claim(&work.safety, address))
		return;
	if (!is_chosen) {
		watch_exceptions(name, address);
		return;
	}
	reason = trace(&choice, name, address);
	if (!reason && choice.lacks_values)
		reason = SKIP_VALUES;
	if (reason && (choice.is_named || !is_start_up_code(symbol, name)))
		skipped_add(work.module->path, choice.name, reason);
}

static bool start(void)
{
	if (!choice_start())
		return false;
	has_span_starts = function_record_start();
	jumps_follow();
	return true;
}

static enum skip_reason obstacle_in(const struct patch_module *module)
{
	if (module->object->l_addr == _r_debug.r_ldbase && module->object->l_prev)
		return SKIP_LOADER;
	if (module_is_go(module->object))
		return SKIP_GO;
	if (dynsym_find_function(module->object, OCAML_COLLECTOR) ||
	    dynsym_imports(module->object, OCAML_COLLECTOR))
		return SKIP_OCAML;
	return module->may_be_running ? SKIP_MAY_BE_RUNNING : SKIP_NONE;
}

static void patch(struct patch_module *module)
{
	enum lttctf_function_reach reach = choice_open(module);

	work = (struct work){ .module = module,
			      .obstacle = obstacle_in(module),
			      .is_runtime = lttctf_module_is_runtime(module->path) };
	backtrace_redirect(module);
	/* A program may have the C++ runtime linked in. */
	if (reach || !module->object->l_prev || dynsym_find_function(module->object, BEGIN_CATCH))
		symbols_for_each(module, reach != LTTCTF_REACHES_ALL && module->object->l_prev,
				 on_symbol, NULL);
	safety_close(&work.safety);
	if (work.patched)
		return_stubs_prepare(work.patched, EXIT_HOOK);
}

static void finish(struct patch_module *module, bool is_written)
{
	if (!is_written && work.patched)
		skipped_add(module->path, "all", SKIP_NO_MEMORY);
	skipped_report(module->object->l_prev ? module->path : NULL);
}

const struct patcher function_patcher = { start, patch, finish };
