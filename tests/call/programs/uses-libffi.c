/* Reaches malloc() through the traced function, directly and through a libffi call of its own. */
#include <ffi.h>
#include <stdlib.h>

int through(int (*function)(int), int value);

static int allocate(int size)
{
	free(malloc(size));
	return 0;
}

static void handle(ffi_cif *interface, void *result, void **arguments, void *unused)
{
	(void)interface;
	(void)unused;
	*(ffi_arg *)result = through(allocate, *(int *)arguments[0]);
}

int main(void)
{
	ffi_type *types[] = { &ffi_type_pointer, &ffi_type_sint };
	int (*function)(int) = allocate;
	int size = 2002;
	ffi_closure *closure;
	ffi_cif interface;
	ffi_arg result;
	void *code;

	through(allocate, 3003);
	ffi_prep_cif(&interface, FFI_DEFAULT_ABI, 2, &ffi_type_sint, types);
	ffi_call(&interface, FFI_FN(through), &result, (void *[]){ &function, &size });
	ffi_prep_cif(&interface, FFI_DEFAULT_ABI, 1, &ffi_type_sint, types + 1);
	closure = ffi_closure_alloc(sizeof(*closure), &code);
	ffi_prep_closure_loc(closure, &interface, handle, NULL, code);
	((int (*)(int))code)(1001);
	return 0;
}
