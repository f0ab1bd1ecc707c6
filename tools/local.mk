# What the command and the daemon share.
noinst_LIBRARIES += tools/libcommon.a
# So that it takes in an old object that has moved here from another list.
EXTRA_tools_libcommon_a_DEPENDENCIES = $(srcdir)/tools/local.mk

tools_libcommon_a_SOURCES = \
	tools/common/alloc.c tools/common/alloc.h \
	tools/common/command-spec.c tools/common/command-spec.h \
	tools/common/constant-tables.c tools/common/constant-tables.h \
	tools/common/constants.c tools/common/constants.h \
	tools/common/io.c tools/common/io.h \
	tools/common/listing.c tools/common/listing.h \
	tools/common/message.c tools/common/message.h \
	tools/common/nearest.c tools/common/nearest.h \
	tools/common/packet-options.c tools/common/packet-options.h \
	tools/common/pairs.c tools/common/pairs.h \
	tools/common/pattern.c tools/common/pattern.h \
	tools/common/prefix.h \
	tools/common/preload-check.c tools/common/preload-check.h \
	tools/common/process-title.c tools/common/process-title.h \
	tools/common/procfs.c tools/common/procfs.h \
	tools/common/quote.c tools/common/quote.h \
	tools/common/task.c tools/common/task.h \
	tools/common/units.c tools/common/units.h \
	tools/filter/comparison.c tools/filter/comparison.h \
	tools/filter/compile.c tools/filter/compile.h \
	tools/filter/filter.c tools/filter/filter.h \
	tools/protocol/exit-notes.c tools/protocol/exit-notes.h \
	tools/protocol/final-reply.c tools/protocol/final-reply.h \
	tools/protocol/frame.c tools/protocol/frame.h \
	tools/protocol/guest-rundir.c tools/protocol/guest-rundir.h \
	tools/protocol/mapped-rundir.c tools/protocol/mapped-rundir.h \
	tools/protocol/pairs-file.c tools/protocol/pairs-file.h \
	tools/protocol/preload-list.c tools/protocol/preload-list.h \
	tools/protocol/private-rundir.c tools/protocol/private-rundir.h \
	tools/protocol/probe.h \
	tools/protocol/protocol.c tools/protocol/protocol.h \
	tools/protocol/rule-list.c tools/protocol/rule-list.h \
	tools/protocol/thread-wait.h \
	tools/protocol/session-options.c tools/protocol/session-options.h \
	tools/protocol/trace-folder.c tools/protocol/trace-folder.h \
	tools/protocol/track-list.c tools/protocol/track-list.h \
	tools/protocol/user-rundir.c tools/protocol/user-rundir.h
