/*
 * Closures live in pages that we map, since ffi_closure_alloc() may keep a descriptor open and
 * leaves its pages both writable and executable.
 */
#include "preload/call/closure.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/call/libraries.h"

#ifdef __x86_64__
#define INTEGER_REGISTERS 6
#else
#define INTEGER_REGISTERS CALL_REGISTERS
#endif

/* The page that is being filled. */
static struct call_closure *open_page;
static size_t open_page_count;

static ffi_type *passing_type(uint8_t type)
{
	if (type == LTTCTF_TYPE_FLOAT)
		return &libffi.float_type;
	return type == LTTCTF_TYPE_DOUBLE ? &libffi.double_type : &libffi.word_type;
}

/*
 * Integers pass as whole words, and so do the unused integer registers and a void result. Then a
 * prototype that has a wrong width or stops short spoils the trace but not the call.
 */
static bool prepare_interface(struct call_function *function)
{
	unsigned int count = 0;
	unsigned int words = 0;

	for (; count < function->parameter_count; count++) {
		function->argument_types[count] = passing_type(function->parameter_types[count]);
		words += function->argument_types[count] == &libffi.word_type;
	}
	for (; words < INTEGER_REGISTERS; words++)
		function->argument_types[count++] = &libffi.word_type;
	return libffi.prepare_interface(&function->interface, FFI_DEFAULT_ABI, count,
					passing_type(function->result_type),
					function->argument_types) == FFI_OK;
}

bool call_closure_make(struct call_function *function, void *target, call_handler *handler)
{
	size_t page_size = getauxval(AT_PAGESZ);
	struct call_closure *closure;

	if (call_closure_find(function, target))
		return true;
	if (!function->closures && !prepare_interface(function))
		return false;
	if (open_page_count == page_size / sizeof(*open_page) && !call_closures_seal())
		return false;
	if (!open_page)
		open_page = lttctf_map_private(page_size);
	if (!open_page)
		return false;
	closure = &open_page[open_page_count];
	if (libffi.prepare_closure(&closure->code, &function->interface, handler, closure,
				   closure) != FFI_OK)
		return false;
	closure->function = function;
	closure->target = target;
	closure->next = function->closures;
	/* Pairs with the acquire in call_closure_find(). */
	atomic_store_explicit(&function->closures, closure, memory_order_release);
	open_page_count++;
	return true;
}

bool call_closures_seal(void)
{
	if (!open_page)
		return true;
	if (lttctf_sys(SYS_mprotect, open_page, getauxval(AT_PAGESZ), PROT_READ | PROT_EXEC) < 0)
		return false;
	open_page = NULL;
	open_page_count = 0;
	return true;
}

const struct call_closure *call_closure_find(const struct call_function *function,
					     const void *address)
{
	/* Pairs with the release in call_closure_make(). */
	const struct call_closure *closure =
		atomic_load_explicit(&function->closures, memory_order_acquire);

	while (closure && closure != address && closure->target != address)
		closure = closure->next;
	return closure;
}
