# The command and the daemon. Both land in the top folder, where they find each other.
bin_PROGRAMS += lttctf lttctf-sessiond
noinst_LIBRARIES += tools/libcommon.a tools/libsessiond.a

tools_libcommon_a_SOURCES = \
	tools/common/alloc.c tools/common/alloc.h \
	tools/common/io.c tools/common/io.h \
	tools/common/listing.c tools/common/listing.h \
	tools/common/message.c tools/common/message.h \
	tools/common/nearest.c tools/common/nearest.h \
	tools/common/obstacle.c tools/common/obstacle.h \
	tools/common/packet-options.c tools/common/packet-options.h \
	tools/common/pairs.c tools/common/pairs.h \
	tools/common/pattern.c tools/common/pattern.h \
	tools/common/procfs.c tools/common/procfs.h \
	tools/common/quote.c tools/common/quote.h \
	tools/common/units.c tools/common/units.h \
	tools/filter/compile.c tools/filter/compile.h \
	tools/filter/filter.c tools/filter/filter.h \
	tools/protocol/frame.c tools/protocol/frame.h \
	tools/protocol/last-word.c tools/protocol/last-word.h \
	tools/protocol/preload-list.c tools/protocol/preload-list.h \
	tools/protocol/private-rundir.c tools/protocol/private-rundir.h \
	tools/protocol/protocol.c tools/protocol/protocol.h \
	tools/protocol/rule-list.c tools/protocol/rule-list.h \
	tools/protocol/session-options.c tools/protocol/session-options.h \
	tools/protocol/trace-folder.c tools/protocol/trace-folder.h \
	tools/protocol/track-list.c tools/protocol/track-list.h \
	tools/protocol/user-rundir.c tools/protocol/user-rundir.h

tools_libsessiond_a_SOURCES = \
	tools/sessiond/audit.c tools/sessiond/audit.h \
	tools/sessiond/buffer-file.c tools/sessiond/buffer-file.h \
	tools/sessiond/calibration.c tools/sessiond/calibration.h \
	tools/sessiond/capture.c tools/sessiond/capture.h \
	tools/sessiond/checkpoint.c tools/sessiond/checkpoint.h \
	tools/sessiond/chunks.c tools/sessiond/chunks.h \
	tools/sessiond/clients.c tools/sessiond/clients.h \
	tools/sessiond/clock-reading.c tools/sessiond/clock-reading.h \
	tools/sessiond/closing.c tools/sessiond/closing.h \
	tools/sessiond/collector.c tools/sessiond/collector.h \
	tools/sessiond/command.c tools/sessiond/command.h \
	tools/sessiond/control-file.c tools/sessiond/control-file.h \
	tools/sessiond/daemon.c tools/sessiond/daemon.h \
	tools/sessiond/discovery.c tools/sessiond/discovery.h \
	tools/sessiond/drain.c tools/sessiond/drain.h \
	tools/sessiond/encode-fields.c tools/sessiond/encode-fields.h \
	tools/sessiond/encode.c tools/sessiond/encode.h \
	tools/sessiond/escapes.c tools/sessiond/escapes.h \
	tools/sessiond/event-class.c tools/sessiond/event-class.h \
	tools/sessiond/event-kinds.c tools/sessiond/event-kinds.h \
	tools/sessiond/family.c tools/sessiond/family.h \
	tools/sessiond/fate.c tools/sessiond/fate.h \
	tools/sessiond/fault-guard.c tools/sessiond/fault-guard.h \
	tools/sessiond/field-names.c tools/sessiond/field-names.h \
	tools/sessiond/fleet.c tools/sessiond/fleet.h \
	tools/sessiond/flight.c tools/sessiond/flight.h \
	tools/sessiond/handoff.h \
	tools/sessiond/harvest.c tools/sessiond/harvest.h \
	tools/sessiond/journal.c tools/sessiond/journal.h \
	tools/sessiond/ledger.c tools/sessiond/ledger.h \
	tools/sessiond/leftovers.c tools/sessiond/leftovers.h \
	tools/sessiond/lifecycle.c tools/sessiond/lifecycle.h \
	tools/sessiond/link.c tools/sessiond/link.h \
	tools/sessiond/lookup.c tools/sessiond/lookup.h \
	tools/sessiond/outbox.c tools/sessiond/outbox.h \
	tools/sessiond/parts.c tools/sessiond/parts.h \
	tools/sessiond/process.c tools/sessiond/process.h \
	tools/sessiond/requests.c tools/sessiond/requests.h \
	tools/sessiond/resume.c tools/sessiond/resume.h \
	tools/sessiond/ring-reader.c tools/sessiond/ring-reader.h \
	tools/sessiond/round.c tools/sessiond/round.h \
	tools/sessiond/rule-code.c tools/sessiond/rule-code.h \
	tools/sessiond/server.c tools/sessiond/server.h \
	tools/sessiond/session.c tools/sessiond/session.h \
	tools/sessiond/shipping.c tools/sessiond/shipping.h \
	tools/sessiond/status.c tools/sessiond/status.h \
	tools/sessiond/store.c tools/sessiond/store.h \
	tools/sessiond/tally.c tools/sessiond/tally.h \
	tools/sessiond/trace.c tools/sessiond/trace.h \
	tools/sessiond/undo.c tools/sessiond/undo.h \
	tools/sessiond/writer.c tools/sessiond/writer.h

SESSIOND_LIBS = tools/libsessiond.a tools/libctf.la tools/libcommon.a liblttctf/libshared.la \
	$(URCU_LIBS) $(UUID_LIBS)

lttctf_sessiond_SOURCES = tools/sessiond/main.c
lttctf_sessiond_LDADD = $(SESSIOND_LIBS)

lttctf_SOURCES = \
	tools/ctl/arguments.c tools/ctl/arguments.h \
	tools/ctl/commands.h \
	tools/ctl/connection.c tools/ctl/connection.h \
	tools/ctl/daemon-spawn.c tools/ctl/daemon-spawn.h \
	tools/ctl/environment.c tools/ctl/environment.h \
	tools/ctl/last-events.c tools/ctl/last-events.h \
	tools/ctl/launch.c tools/ctl/launch.h \
	tools/ctl/list-binary.c tools/ctl/list-binary.h \
	tools/ctl/list.c \
	tools/ctl/locate.c tools/ctl/locate.h \
	tools/ctl/main.c \
	tools/ctl/misuse.c tools/ctl/misuse.h \
	tools/ctl/output-dir.c tools/ctl/output-dir.h \
	tools/ctl/reaper.c tools/ctl/reaper.h \
	tools/ctl/record.c \
	tools/ctl/run.c \
	tools/ctl/session/census.c tools/ctl/session/census.h \
	tools/ctl/session/clear.c \
	tools/ctl/session/create.c \
	tools/ctl/session/creation.c tools/ctl/session/creation.h \
	tools/ctl/session/describe.c tools/ctl/session/describe.h \
	tools/ctl/session/enable.c \
	tools/ctl/session/load.c \
	tools/ctl/session/overview.c tools/ctl/session/overview.h \
	tools/ctl/session/phases.c \
	tools/ctl/session/receive.c \
	tools/ctl/session/receiver.c tools/ctl/session/receiver.h \
	tools/ctl/session/recover.c \
	tools/ctl/session/rotate.c \
	tools/ctl/session/save.c \
	tools/ctl/session/session-file.c tools/ctl/session/session-file.h \
	tools/ctl/session/shutdown.c \
	tools/ctl/session/snapshot.c \
	tools/ctl/session/status.c \
	tools/ctl/session/track.c \
	tools/ctl/session/viewer.c tools/ctl/session/viewer.h \
	tools/ctl/session/watch.c \
	tools/ctl/settings.c tools/ctl/settings.h \
	tools/ctl/totals.c tools/ctl/totals.h \
	tools/ctl/tracepoints-format.c \
	tools/ctl/tracepoints.c tools/ctl/tracepoints.h
lttctf_LDADD = tools/ctl/call/libcall.a $(READING_LIBS) $(ELF_LIBS) $(INIH_LIBS)

# Rewritten only when it changes, so that `make install libdir=...` rebuilds what uses it.
BUILT_SOURCES += install-paths.h
CLEANFILES += install-paths.h
install-paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
