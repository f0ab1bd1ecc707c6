# The probe. It lands in the top folder, where the daemon finds it.
bin_PROGRAMS += lttctf-probe

lttctf_probe_SOURCES = \
	tools/probe/activity.c tools/probe/activity.h \
	tools/probe/clock.c tools/probe/clock.h \
	tools/probe/emit.c tools/probe/emit.h \
	tools/probe/event-type.c tools/probe/event-type.h \
	tools/probe/follow.c tools/probe/follow.h \
	tools/probe/lifecycle.c tools/probe/lifecycle.h \
	tools/probe/main.c \
	tools/probe/output.c tools/probe/output.h \
	tools/probe/perf-ring.c tools/probe/perf-ring.h \
	tools/probe/perf-set.c tools/probe/perf-set.h \
	tools/probe/perf.c tools/probe/perf.h \
	tools/probe/poll.c tools/probe/poll.h \
	tools/probe/proc.c tools/probe/proc.h \
	tools/probe/process-info.c tools/probe/process-info.h \
	tools/probe/process.c tools/probe/process.h \
	tools/probe/requests.c tools/probe/requests.h \
	tools/probe/resident.c tools/probe/resident.h \
	tools/probe/rules.c tools/probe/rules.h \
	tools/probe/source.h tools/probe/sources.c \
	tools/probe/state-calls.c \
	tools/probe/state-descriptors.c \
	tools/probe/state-futex.c \
	tools/probe/state-look.c tools/probe/state-look.h \
	tools/probe/state-owners.c \
	tools/probe/state-proc.c tools/probe/state-proc.h \
	tools/probe/state-sockets.c tools/probe/state-sockets.h \
	tools/probe/state-wait.h \
	tools/probe/state.c tools/probe/state.h \
	tools/probe/uprobes.h

# Of the runtime, the linker takes only what writes buffer files and runs filters.
lttctf_probe_LDADD = $(REMOTE_LIBS) tools/libctf.la tools/libcommon.a liblttctf/libsyscalls.la \
	liblttctf/libruntime.la
