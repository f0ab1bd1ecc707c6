#ifndef LTTCTF_PRELOAD_ELF_LIBC_DIRECT_H
#define LTTCTF_PRELOAD_ELF_LIBC_DIRECT_H

/*
 * From now on the shim uses the functions of plain-strings.h in the place of libc's, which change
 * the AVX and AVX-512 registers.
 */
void libc_direct_avoid_vectors(void);

#endif
