# The command.
bin_PROGRAMS += lttctf

lttctf_SOURCES = \
	tools/ctl/arguments.c tools/ctl/arguments.h \
	tools/ctl/check.c \
	tools/ctl/commands.h \
	tools/ctl/complete/complete.c tools/ctl/complete/complete.h \
	tools/ctl/complete/help.c tools/ctl/complete/help.h \
	tools/ctl/complete/offers.c tools/ctl/complete/offers.h \
	tools/ctl/complete/words.c tools/ctl/complete/words.h \
	tools/ctl/connection.c tools/ctl/connection.h \
	tools/ctl/convert.c \
	tools/ctl/daemon-spawn.c tools/ctl/daemon-spawn.h \
	tools/ctl/environment.c tools/ctl/environment.h \
	tools/ctl/export.c \
	tools/ctl/last-events.c tools/ctl/last-events.h \
	tools/ctl/launch.c tools/ctl/launch.h \
	tools/ctl/list-binary.c tools/ctl/list-binary.h \
	tools/ctl/list.c \
	tools/ctl/locate.c tools/ctl/locate.h \
	tools/ctl/main.c \
	tools/ctl/misuse.c tools/ctl/misuse.h \
	tools/ctl/output-dir.c tools/ctl/output-dir.h \
	tools/ctl/print.c \
	tools/ctl/reading.c tools/ctl/reading.h \
	tools/ctl/reaper.c tools/ctl/reaper.h \
	tools/ctl/record.c \
	tools/ctl/repair.c \
	tools/ctl/report-output.c tools/ctl/report-output.h \
	tools/ctl/report-reading.c tools/ctl/report-reading.h \
	tools/ctl/report-recording.c tools/ctl/report-recording.h \
	tools/ctl/report.c \
	tools/ctl/run.c \
	tools/ctl/session/census.c tools/ctl/session/census.h \
	tools/ctl/session/clear.c \
	tools/ctl/session/create.c \
	tools/ctl/session/creation.c tools/ctl/session/creation.h \
	tools/ctl/session/describe.c tools/ctl/session/describe.h \
	tools/ctl/session/enable.c \
	tools/ctl/session/json-members.c tools/ctl/session/json-members.h \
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
	tools/ctl/tracepoints-process.c \
	tools/ctl/tracepoints.c tools/ctl/tracepoints.h
lttctf_LDADD = tools/ctl/call/libcall.a $(READING_LIBS) $(ELF_LIBS) $(INIH_LIBS)

# Rewritten only when it changes, so that `make install libdir=...` rebuilds what uses it.
BUILT_SOURCES += install-paths.h
CLEANFILES += install-paths.h
install-paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
