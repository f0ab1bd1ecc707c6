# The daemon. It lands in the top folder, where the command finds it.
bin_PROGRAMS += lttctf-sessiond
noinst_LIBRARIES += tools/libsessiond.a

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
