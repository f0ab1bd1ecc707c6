/* The memory of liblttctf-stubs.so, for its unwinding rules, the shim and the tools' unwinder. */
#ifndef LTTCTF_SHARED_STUB_LAYOUT_H
#define LTTCTF_SHARED_STUB_LAYOUT_H

#define STUB_LIBRARY_NAME "liblttctf-stubs.so"

/*
 * First come the stubs that hold moved instructions. Each ends with the address of its window. For
 * each of their bytes, the byte STUBS_SIZE further on is 1 plus the matching offset in the window,
 * or 0 if there is none.
 */
#define STUB_SIZE 128
#define STUB_CODE_SIZE (STUB_SIZE - 8)
#define STUBS_SIZE (4 << 20)

/*
 * Then come the stubs that traced functions return to. RETURN_STUBS_SIZE after each one is the
 * address that it stands for. The stack pointer is the caller's, except that at RETURN_STUB_RET
 * that address has been pushed.
 */
#define RETURN_STUBS_OFFSET (2 * STUBS_SIZE)
#define RETURN_STUB_SIZE 16
#define RETURN_STUB_LANDING 4
#define RETURN_STUB_RET 14
#define RETURN_STUBS_SIZE (8 << 20)

#define STUB_LIBRARY_SIZE (RETURN_STUBS_OFFSET + 2 * RETURN_STUBS_SIZE)

/*
 * The stubs of a module that is out of reach lie in areas of their own, which no rule covers. Those
 * of a program are aligned to their size. The first half has stubs, and the second their bytes'
 * offsets. In place of the first stub's window address is a mark.
 */
#define STUB_AREA_SIZE (256 << 10)
#define STUB_AREA_MARK 0x627574736674636cULL

#endif
