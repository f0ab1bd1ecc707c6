#include "preload/call/libraries.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdint.h>
#include <unwind.h>

#include "preload/call/function.h"
#include "preload/elf/dynsym.h"
#include "preload/image/library.h"
#include "preload/stacks/rule-cache.h"

#define LIBFFI_SO "libffi.so.8"

struct libffi libffi = {
	.word_type = { .size = sizeof(uint64_t),
		       .alignment = _Alignof(uint64_t),
		       .type = FFI_TYPE_UINT64 },
	.float_type = { .size = sizeof(float),
			.alignment = _Alignof(float),
			.type = FFI_TYPE_FLOAT },
	.double_type = { .size = sizeof(double),
			 .alignment = _Alignof(double),
			 .type = FFI_TYPE_DOUBLE },
};

static _Unwind_Personality_Fn run_cleanups;
static void (*resume_unwinding)(struct _Unwind_Exception *exception);

/* The compiler calls these two for a cleanup. Defining them keeps libgcc_s out of DT_NEEDED. */
_Unwind_Reason_Code
forward_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
		    struct _Unwind_Exception *exception,
		    struct _Unwind_Context *context) __asm__("__gcc_personality_v0");
void forward_resume(struct _Unwind_Exception *exception) __asm__("_Unwind_Resume");

_Unwind_Reason_Code forward_personality(int version, _Unwind_Action actions,
					_Unwind_Exception_Class class,
					struct _Unwind_Exception *exception,
					struct _Unwind_Context *context)
{
	if (!run_cleanups)
		return _URC_CONTINUE_UNWIND;
	return run_cleanups(version, actions, class, exception, context);
}

void forward_resume(struct _Unwind_Exception *exception)
{
	resume_unwinding(exception);
}

static _Unwind_Reason_Code stop_at_once(struct _Unwind_Context *context, void *unused)
{
	(void)context;
	(void)unused;
	return _URC_END_OF_STACK;
}

static bool load_unwinder(void)
{
	const struct link_map *library = library_load_unseen(LIBGCC_S_SO);
	__typeof__(_Unwind_Backtrace) *walk =
		library ? dynsym_find_function(library, "_Unwind_Backtrace") : NULL;

	if (!walk)
		return false;
	/*
	 * libgcc_s fills its table of register sizes at its first walk, and aborts on an empty one
	 * when the exception comes from a program's static copy of the unwinder.
	 */
	walk(stop_at_once, NULL);
	/* Bound as in a library that was linked to libgcc_s: the program's choice comes first. */
	resume_unwinding = dlsym(RTLD_DEFAULT, "_Unwind_Resume");
	if (!resume_unwinding)
		resume_unwinding = dynsym_find_function(library, "_Unwind_Resume");
	if (resume_unwinding)
		run_cleanups = dynsym_find_function(library, "__gcc_personality_v0");
	return run_cleanups != NULL;
}

static uint64_t do_nothing(void)
{
	return 0;
}

/*
 * A libffi that the program loaded itself may bind lazily. Bound later to a traced memcpy(), it
 * would call itself for ever.
 */
static bool bind_libffi_imports(void)
{
	ffi_type *types[CALL_MAX_ARGUMENTS];
	void *arguments[CALL_MAX_ARGUMENTS];
	uint64_t value = 0;
	ffi_cif interface;

	for (int i = 0; i < CALL_MAX_ARGUMENTS; i++) {
		types[i] = i % 2 ? &libffi.word_type : &libffi.double_type;
		arguments[i] = &value;
	}
	if (libffi.prepare_interface(&interface, FFI_DEFAULT_ABI, CALL_MAX_ARGUMENTS,
				     &libffi.word_type, types) != FFI_OK)
		return false;
	libffi.call(&interface, FFI_FN(do_nothing), &value, arguments);
	return true;
}

static bool load_libffi(void)
{
	const struct link_map *library = library_load_unseen(LIBFFI_SO);

	if (!library)
		return false;
	call_frames.libffi = library;
	libffi.prepare_interface = dynsym_find_function(library, "ffi_prep_cif");
	libffi.prepare_closure = dynsym_find_function(library, "ffi_prep_closure_loc");
	libffi.call = dynsym_find_function(library, "ffi_call");
	return libffi.prepare_interface && libffi.prepare_closure && libffi.call &&
	       bind_libffi_imports();
}

bool call_libraries_load(void)
{
	struct library_quiet quiet = library_begin_quiet();
	bool are_loaded = load_libffi() && load_unwinder();

	/* Clear any error of ours, so that the program does not find it. */
	dlerror();
	library_end_quiet(quiet);
	return are_loaded;
}
