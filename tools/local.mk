# The command and the daemon. Both land in the top folder, where they find each other.
bin_PROGRAMS += lttctf lttctf-sessiond
noinst_LIBRARIES += tools/libcommon.a tools/libsessiond.a

tools_libcommon_a_SOURCES = \
	tools/common/alloc.c tools/common/alloc.h \
	tools/common/io.c tools/common/io.h \
	tools/common/message.c tools/common/message.h \
	tools/common/obstacle.c tools/common/obstacle.h \
	tools/common/packet-options.c tools/common/packet-options.h \
	tools/common/pattern.c tools/common/pattern.h \
	tools/common/private-rundir.c tools/common/private-rundir.h \
	tools/common/protocol.c tools/common/protocol.h \
	tools/common/quote.c tools/common/quote.h \
	tools/common/session-options.c tools/common/session-options.h \
	tools/common/units.c tools/common/units.h

tools_libsessiond_a_SOURCES = \
	tools/sessiond/buffer-file.c tools/sessiond/buffer-file.h \
	tools/sessiond/calibration.c tools/sessiond/calibration.h \
	tools/sessiond/collector.c tools/sessiond/collector.h \
	tools/sessiond/control-file.c tools/sessiond/control-file.h \
	tools/sessiond/daemon.c tools/sessiond/daemon.h \
	tools/sessiond/discovery.c tools/sessiond/discovery.h \
	tools/sessiond/drain.c tools/sessiond/drain.h \
	tools/sessiond/encode.c tools/sessiond/encode.h \
	tools/sessiond/encode-fields.c tools/sessiond/encode-fields.h \
	tools/sessiond/escapes.c tools/sessiond/escapes.h \
	tools/sessiond/event-class.c tools/sessiond/event-class.h \
	tools/sessiond/event-kinds.c tools/sessiond/event-kinds.h \
	tools/sessiond/family.c tools/sessiond/family.h \
	tools/sessiond/fault-guard.c tools/sessiond/fault-guard.h \
	tools/sessiond/field-names.c tools/sessiond/field-names.h \
	tools/sessiond/journal.c tools/sessiond/journal.h \
	tools/sessiond/process.c tools/sessiond/process.h \
	tools/sessiond/requests.c tools/sessiond/requests.h \
	tools/sessiond/ring-reader.c tools/sessiond/ring-reader.h \
	tools/sessiond/session.c tools/sessiond/session.h \
	tools/sessiond/tally.c tools/sessiond/tally.h \
	tools/sessiond/trace.c tools/sessiond/trace.h

SESSIOND_LIBS = tools/libsessiond.a tools/libctf.la tools/libcommon.a liblttctf/libshared.la \
	$(URCU_LIBS) $(UUID_LIBS)

lttctf_sessiond_SOURCES = tools/sessiond/main.c
lttctf_sessiond_LDADD = $(SESSIOND_LIBS)

lttctf_SOURCES = \
	tools/ctl/commands.h \
	tools/ctl/daemon-client.c tools/ctl/daemon-client.h \
	tools/ctl/environment.c tools/ctl/environment.h \
	tools/ctl/launch.c tools/ctl/launch.h \
	tools/ctl/list.c \
	tools/ctl/list-binary.c tools/ctl/list-binary.h \
	tools/ctl/locate.c tools/ctl/locate.h \
	tools/ctl/main.c \
	tools/ctl/output-dir.c tools/ctl/output-dir.h \
	tools/ctl/reaper.c tools/ctl/reaper.h \
	tools/ctl/record-options.c tools/ctl/record-options.h \
	tools/ctl/record.c \
	tools/ctl/tracepoints.c tools/ctl/tracepoints.h \
	tools/ctl/tracepoints-format.c
lttctf_LDADD = $(READING_LIBS) $(ELF_LIBS)

# Rewritten only when it changes, so that `make install libdir=...` rebuilds what uses it.
BUILT_SOURCES += install-paths.h
CLEANFILES += install-paths.h
install-paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
