lttctf_probe_SOURCES += \
	tools/probe/syscalls/calls.c tools/probe/syscalls/calls.h \
	tools/probe/syscalls/data.c tools/probe/syscalls/data.h \
	tools/probe/syscalls/descriptors.c tools/probe/syscalls/descriptors.h \
	tools/probe/syscalls/ebpf-plans.c tools/probe/syscalls/ebpf-plans.h \
	tools/probe/syscalls/ebpf-records.c tools/probe/syscalls/ebpf-records.h \
	tools/probe/syscalls/ebpf-ring.c tools/probe/syscalls/ebpf-ring.h \
	tools/probe/syscalls/ebpf-witness.c tools/probe/syscalls/ebpf-witness.h \
	tools/probe/syscalls/ebpf.c tools/probe/syscalls/ebpf.h \
	tools/probe/syscalls/exec-gate.c tools/probe/syscalls/exec-gate.h \
	tools/probe/syscalls/ptrace.c tools/probe/syscalls/ptrace.h \
	tools/probe/syscalls/source.c tools/probe/syscalls.h \
	tools/probe/syscalls/traced.c tools/probe/syscalls/traced.h \
	tools/probe/syscalls/wire.h \
	tools/probe/syscalls/witness.c tools/probe/syscalls/witness.h

EBPF_FILES = \
	tools/probe/syscalls/program.bpf.c \
	tools/probe/syscalls/files.bpf.h \
	tools/probe/syscalls/kernel-types.bpf.h \
	tools/probe/syscalls/memory.bpf.h \
	tools/probe/syscalls/output.bpf.h
EXTRA_DIST += $(EBPF_FILES)
CLEANFILES += tools/probe/syscalls/program.bpf.o

if HAVE_LIBBPF
# ebpf.c includes the object. libbpf needs the type information that -g adds.
tools/probe/syscalls/ebpf.$(OBJEXT): tools/probe/syscalls/program.bpf.o
tools/probe/syscalls/program.bpf.o: $(EBPF_FILES) tools/probe/syscalls/wire.h \
		liblttctf/shared/syscalls/way.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall $(WERROR) \
		-ffile-prefix-map=$(abs_builddir)=. -I$(srcdir) $(LIBBPF_CFLAGS) $(COMPAT_BPF_FLAGS) \
		-idirafter /usr/include/x86_64-linux-gnu \
		-c $(srcdir)/tools/probe/syscalls/program.bpf.c -o $@
endif
