/* What the command and the shim both say of a Go program. It follows the program's name. */
#ifndef LTTCTF_SHARED_GO_NOTICE_H
#define LTTCTF_SHARED_GO_NOTICE_H

#define LTTCTF_GO_NOTICE                                                                          \
	"is a Go program, and Go makes system calls and allocates without libc, so those cannot " \
	"be traced; the libc calls of its C code still are"

#endif
