# The daemon. It lands in the top folder, where the command finds it.
bin_PROGRAMS += lttctf-sessiond
noinst_LIBRARIES += tools/libsessiond.a

tools_libsessiond_a_SOURCES = \
	tools/sessiond/collector/chunks.c tools/sessiond/collector/chunks.h \
	tools/sessiond/collector/collector.c tools/sessiond/collector/collector.h \
	tools/sessiond/collector/flight.c tools/sessiond/collector/flight.h \
	tools/sessiond/collector/guest-doorbells.c tools/sessiond/collector/guest-doorbells.h \
	tools/sessiond/collector/guests.c tools/sessiond/collector/guests.h \
	tools/sessiond/collector/overdue-spans.c tools/sessiond/collector/overdue-spans.h \
	tools/sessiond/collector/probe-link.c tools/sessiond/collector/probe-link.h \
	tools/sessiond/collector/process-table.c tools/sessiond/collector/process-table.h \
	tools/sessiond/collector/scan.c tools/sessiond/collector/scan.h \
	tools/sessiond/collector/state.h \
	tools/sessiond/collector/tsan.h \
	tools/sessiond/control/admit.c tools/sessiond/control/admit.h \
	tools/sessiond/control/clients.c tools/sessiond/control/clients.h \
	tools/sessiond/control/daemon.c tools/sessiond/control/daemon.h \
	tools/sessiond/control/destroy.c tools/sessiond/control/destroy.h \
	tools/sessiond/control/detach.c tools/sessiond/control/detach.h \
	tools/sessiond/control/discovery.c tools/sessiond/control/discovery.h \
	tools/sessiond/control/find-session.c tools/sessiond/control/find-session.h \
	tools/sessiond/control/leak-scans.c tools/sessiond/control/leak-scans.h \
	tools/sessiond/control/lifecycle.c tools/sessiond/control/lifecycle.h \
	tools/sessiond/control/requests.c tools/sessiond/control/requests.h \
	tools/sessiond/control/resume.c tools/sessiond/control/resume.h \
	tools/sessiond/control/retention.c tools/sessiond/control/retention.h \
	tools/sessiond/control/saved-key.c tools/sessiond/control/saved-key.h \
	tools/sessiond/control/server.c tools/sessiond/control/server.h \
	tools/sessiond/control/status.c tools/sessiond/control/status.h \
	tools/sessiond/drain/collect.c tools/sessiond/drain/collect.h \
	tools/sessiond/drain/crashes.c tools/sessiond/drain/crashes.h \
	tools/sessiond/drain/drain.c tools/sessiond/drain/drain.h \
	tools/sessiond/drain/ends.c tools/sessiond/drain/ends.h \
	tools/sessiond/drain/flight-copy.c tools/sessiond/drain/flight-copy.h \
	tools/sessiond/drain/journal.c tools/sessiond/drain/journal.h \
	tools/sessiond/drain/process.c tools/sessiond/drain/process.h \
	tools/sessiond/drain/producer.c tools/sessiond/drain/producer.h \
	tools/sessiond/drain/subscription.c tools/sessiond/drain/subscription.h \
	tools/sessiond/drain/trace-map.c tools/sessiond/drain/trace-map.h \
	tools/sessiond/encode/encode-fields.c tools/sessiond/encode/encode-fields.h \
	tools/sessiond/encode/encode.c tools/sessiond/encode/encode.h \
	tools/sessiond/encode/event-class.c tools/sessiond/encode/event-class.h \
	tools/sessiond/encode/event-kinds.c tools/sessiond/encode/event-kinds.h \
	tools/sessiond/session/control-file.c tools/sessiond/session/control-file.h \
	tools/sessiond/session/facts.c tools/sessiond/session/facts.h \
	tools/sessiond/session/history.c tools/sessiond/session/history.h \
	tools/sessiond/session/orphan-losses.c tools/sessiond/session/orphan-losses.h \
	tools/sessiond/session/parts.c tools/sessiond/session/parts.h \
	tools/sessiond/session/probe-child.c tools/sessiond/session/probe-child.h \
	tools/sessiond/session/rule-code.c tools/sessiond/session/rule-code.h \
	tools/sessiond/session/session.c tools/sessiond/session/session.h \
	tools/sessiond/session/shell-command.c tools/sessiond/session/shell-command.h \
	tools/sessiond/session/trace.c tools/sessiond/session/trace.h \
	tools/sessiond/session/unmatched-rules.c tools/sessiond/session/unmatched-rules.h \
	tools/sessiond/session/untraced-execs.c tools/sessiond/session/untraced-execs.h \
	tools/sessiond/session/used-stacks.c tools/sessiond/session/used-stacks.h \
	tools/sessiond/source/buffer-file.c tools/sessiond/source/buffer-file.h \
	tools/sessiond/source/exit-status.c tools/sessiond/source/exit-status.h \
	tools/sessiond/source/fault-guard.c tools/sessiond/source/fault-guard.h \
	tools/sessiond/source/fd.h \
	tools/sessiond/source/file-makers.c tools/sessiond/source/file-makers.h \
	tools/sessiond/source/guest.c tools/sessiond/source/guest.h \
	tools/sessiond/source/ids.c tools/sessiond/source/ids.h \
	tools/sessiond/source/ring-reader.c tools/sessiond/source/ring-reader.h \
	tools/sessiond/store/calibration.c tools/sessiond/store/calibration.h \
	tools/sessiond/store/clock-reading.c tools/sessiond/store/clock-reading.h \
	tools/sessiond/store/pipe-sender.c tools/sessiond/store/pipe-sender.h \
	tools/sessiond/store/process-count.c tools/sessiond/store/process-count.h \
	tools/sessiond/store/saved-state.c tools/sessiond/store/saved-state.h \
	tools/sessiond/store/send-queue.c tools/sessiond/store/send-queue.h \
	tools/sessiond/store/store.c tools/sessiond/store/store.h \
	tools/sessiond/store/totals.c tools/sessiond/store/totals.h \
	tools/sessiond/store/undo.c tools/sessiond/store/undo.h

SESSIOND_LIBS = tools/libsessiond.a tools/libctf.la tools/libcommon.a \
	liblttctf/libsyscalls.la liblttctf/libshared.la $(URCU_LIBS) $(UUID_LIBS)

lttctf_sessiond_SOURCES = tools/sessiond/command-line.h tools/sessiond/main.c
lttctf_sessiond_LDADD = $(SESSIOND_LIBS)
