/* The libraries that only --call needs: libffi, and libgcc_s to run cleanups. */
#ifndef LTTCTF_PRELOAD_CALL_LIBRARIES_H
#define LTTCTF_PRELOAD_CALL_LIBRARIES_H

#include <ffi.h>
#include <stdbool.h>

extern struct libffi {
	__typeof__(ffi_prep_cif) *prepare_interface;
	__typeof__(ffi_prep_closure_loc) *prepare_closure;
	__typeof__(ffi_call) *call;
	ffi_type word_type;
	ffi_type float_type;
	ffi_type double_type;
} libffi;

/* No other thread may be loading an object. The program cannot see their symbols. */
bool call_libraries_load(void);

#endif
