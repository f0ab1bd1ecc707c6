# The shim. It holds a copy of the runtime, so that it needs only libc.
lib_LTLIBRARIES += liblttctf-preload.la

liblttctf_preload_la_SOURCES = \
	$(CFI_SOURCES) \
	preload/attach/attachment.c preload/attach/attachment.h \
	preload/attach/changes.c preload/attach/changes.h \
	preload/attach/entry.c \
	preload/attach/slots.c preload/attach/slots.h \
	preload/attach/stand-ins.c preload/attach/stand-ins.h \
	preload/attach/unseen.c preload/attach/unseen.h \
	preload/base/absolute-path.c preload/base/absolute-path.h \
	preload/base/argv-field.h \
	preload/base/library-list.c preload/base/library-list.h \
	preload/base/safe-read.c preload/base/safe-read.h \
	preload/base/scratch.c preload/base/scratch.h \
	preload/base/seccomp.c preload/base/seccomp.h \
	preload/base/socket-address.c preload/base/socket-address.h \
	preload/elf/absent-functions.c preload/elf/absent-functions.h \
	preload/elf/binding.c preload/elf/binding.h \
	preload/elf/code-scan.c preload/elf/code-scan.h \
	preload/elf/dynsym.c preload/elf/dynsym.h \
	preload/elf/libc-direct.c preload/elf/libc-direct.h \
	preload/elf/patch.c preload/elf/patch.h \
	preload/elf/plain-strings.c preload/elf/plain-strings.h \
	preload/elf/real-function.c preload/elf/real-function.h \
	preload/elf/segments.c preload/elf/segments.h \
	preload/event/byte-sampler.h \
	preload/event/data.c preload/event/data.h \
	preload/event/describe-fd.c preload/event/describe-fd.h \
	preload/event/early-stamp.c preload/event/early-stamp.h \
	preload/event/event.c preload/event/event.h \
	preload/event/field-kinds.h \
	preload/event/heap-clear.c preload/event/heap-clear.h \
	preload/event/heap.c preload/event/heap.h \
	preload/event/listeners.c preload/event/listeners.h \
	preload/event/longer-site.c preload/event/longer-site.h \
	preload/event/sampled-blocks.c preload/event/sampled-blocks.h \
	preload/event/wrap.h \
	preload/image/allocator-hooks.c preload/image/allocator-hooks.h \
	preload/image/allocators.c preload/image/allocators.h \
	preload/image/child-environment.c preload/image/child-environment.h \
	preload/image/cxx-new-size.c preload/image/cxx-new-size.h \
	preload/image/exec-common.c preload/image/exec-common.h \
	preload/image/exit-scan.c preload/image/exit-scan.h \
	preload/image/library.c preload/image/library.h \
	preload/image/modules.c preload/image/modules.h \
	preload/image/notices.c preload/image/notices.h \
	preload/image/user-change.c preload/image/user-change.h \
	preload/load-hook.c \
	preload/primary-runtime.c \
	preload/process-info.c \
	preload/stacks/capture.c preload/stacks/capture.h \
	preload/stacks/readable.c preload/stacks/readable.h \
	preload/stacks/rule-cache.c preload/stacks/rule-cache.h \
	preload/stacks/unwind.c preload/stacks/unwind.h \
	preload/stacks/walk-cache.h \
	preload/wrappers/descriptors.c \
	preload/wrappers/dlopen.c \
	preload/wrappers/dprintf.c \
	preload/wrappers/exec.c \
	preload/wrappers/functions.c \
	preload/wrappers/jumps.c preload/wrappers/jumps.h \
	preload/wrappers/locks.c \
	preload/wrappers/memory.c \
	preload/wrappers/net.c \
	preload/wrappers/paths.c \
	preload/wrappers/processes.c preload/wrappers/processes.h \
	preload/wrappers/shell.c \
	preload/wrappers/spawn.c \
	preload/wrappers/stdio-hooks.c preload/wrappers/stdio-hooks.h \
	preload/wrappers/streams.c \
	preload/wrappers/syscall.c \
	preload/wrappers/threads.c \
	preload/wrappers/transfers.c \
	preload/wrappers/users.c \
	preload/wrappers/vfork.c \
	preload/wrappers/waits.c
liblttctf_preload_la_CFLAGS = $(IN_PROCESS_CFLAGS) $(FFI_CFLAGS)
liblttctf_preload_la_LIBADD = liblttctf/libsyscalls.la liblttctf/libruntime.la
liblttctf_preload_la_LIBTOOLFLAGS = --tag=disable-static
liblttctf_preload_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -avoid-version -shared \
	-Wl,--wrap=syscall \
	-Wl,--version-script=$(srcdir)/$(PRELOAD_MAP)
EXTRA_liblttctf_preload_la_DEPENDENCIES = $(PRELOAD_MAP)
EXTRA_DIST += preload/preload.map preload/preload-x86_64.map

if X86_64
PRELOAD_MAP = preload/preload-x86_64.map
else
PRELOAD_MAP = preload/preload.map
endif
