# The command.
bin_PROGRAMS += lttctf

lttctf_SOURCES = \
	tools/ctl/cli/arguments.c tools/ctl/cli/arguments.h \
	tools/ctl/cli/interrupt.c tools/ctl/cli/interrupt.h \
	tools/ctl/cli/output-dir.c tools/ctl/cli/output-dir.h \
	tools/ctl/cli/settings.c tools/ctl/cli/settings.h \
	tools/ctl/cli/status.c tools/ctl/cli/status.h \
	tools/ctl/cli/summary-line.c tools/ctl/cli/summary-line.h \
	tools/ctl/client/connection.c tools/ctl/client/connection.h \
	tools/ctl/client/daemon-spawn.c tools/ctl/client/daemon-spawn.h \
	tools/ctl/client/environment.c tools/ctl/client/environment.h \
	tools/ctl/client/locate.c tools/ctl/client/locate.h \
	tools/ctl/client/scanner.c tools/ctl/client/scanner.h \
	tools/ctl/client/wait.c tools/ctl/client/wait.h \
	tools/ctl/commands.h \
	tools/ctl/complete/candidates.c tools/ctl/complete/candidates.h \
	tools/ctl/complete/complete.c tools/ctl/complete/complete.h \
	tools/ctl/complete/words.c tools/ctl/complete/words.h \
	tools/ctl/launch/launch.c tools/ctl/launch/launch.h \
	tools/ctl/launch/subreaper.c tools/ctl/launch/subreaper.h \
	tools/ctl/list/list.c \
	tools/ctl/list/overview.c tools/ctl/list/overview.h \
	tools/ctl/list/tracepoints-format.c \
	tools/ctl/list/tracepoints-process.c \
	tools/ctl/list/tracepoints.c tools/ctl/list/tracepoints.h \
	tools/ctl/list/usdt.c \
	tools/ctl/main.c \
	tools/ctl/record/last-events.c tools/ctl/record/last-events.h \
	tools/ctl/record/program.c tools/ctl/record/program.h \
	tools/ctl/record/record.c tools/ctl/record/record.h \
	tools/ctl/record/recording.c tools/ctl/record/recording.h \
	tools/ctl/record/run.c \
	tools/ctl/record/running.c tools/ctl/record/running.h \
	tools/ctl/record/syscalls-way.c tools/ctl/record/syscalls-way.h \
	tools/ctl/session/attach.c \
	tools/ctl/session/clear.c \
	tools/ctl/session/create.c tools/ctl/session/create.h \
	tools/ctl/session/describe.c tools/ctl/session/describe.h \
	tools/ctl/session/enable.c \
	tools/ctl/session/load.c \
	tools/ctl/session/receive.c \
	tools/ctl/session/receiver.c tools/ctl/session/receiver.h \
	tools/ctl/session/recover.c \
	tools/ctl/session/rotate.c \
	tools/ctl/session/save.c \
	tools/ctl/session/session-file.c tools/ctl/session/session-file.h \
	tools/ctl/session/shutdown.c \
	tools/ctl/session/snapshot.c \
	tools/ctl/session/start-stop.c \
	tools/ctl/session/status.c \
	tools/ctl/session/traceable-processes.c tools/ctl/session/traceable-processes.h \
	tools/ctl/session/track.c \
	tools/ctl/target/await.c tools/ctl/target/await.h \
	tools/ctl/target/needs.c tools/ctl/target/needs.h \
	tools/ctl/target/setup.c tools/ctl/target/setup.h \
	tools/ctl/target/shim-settings.c tools/ctl/target/shim-settings.h \
	tools/ctl/target/shim-state.c tools/ctl/target/shim-state.h \
	tools/ctl/target/targets.c tools/ctl/target/targets.h \
	tools/ctl/target/uprobes.c tools/ctl/target/uprobes.h \
	tools/ctl/trace/check.c \
	tools/ctl/trace/convert.c \
	tools/ctl/trace/export.c \
	tools/ctl/trace/output-file.c tools/ctl/trace/output-file.h \
	tools/ctl/trace/print.c \
	tools/ctl/trace/repair.c \
	tools/ctl/trace/report-recording.c tools/ctl/trace/report-recording.h \
	tools/ctl/trace/report.c \
	tools/ctl/trace/trace-input.c tools/ctl/trace/trace-input.h
lttctf_LDADD = tools/ctl/call/libcall.a liblttctf/libsyscalls.la tools/libscan.a $(ATTACH_LIBS) \
	$(READING_LIBS) $(ELF_LIBS) $(INIH_LIBS)

# Rewritten only when it changes, so that `make install libdir=...` rebuilds what uses it.
BUILT_SOURCES += install-paths.h
CLEANFILES += install-paths.h
install-paths.h: FORCE
	@echo "#define LIBDIR_FROM_BINDIR \"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')\"" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE
