# Reports and exports.
tools_libreading_a_SOURCES += \
	tools/analysis/exports/excerpt.c tools/analysis/exports/excerpt.h \
	tools/analysis/exports/export.h \
	tools/analysis/exports/folded.c \
	tools/analysis/exports/formats.c tools/analysis/exports/formats.h \
	tools/analysis/exports/html.c \
	tools/analysis/exports/otlp-ids.c tools/analysis/exports/otlp-ids.h \
	tools/analysis/exports/otlp.c \
	tools/analysis/exports/page-data.c tools/analysis/exports/page-data.h \
	tools/analysis/exports/page-reports.c \
	tools/analysis/exports/page-timeline.c \
	tools/analysis/exports/perfetto-states.c \
	tools/analysis/exports/perfetto-tracks.c tools/analysis/exports/perfetto-tracks.h \
	tools/analysis/exports/perfetto.c \
	tools/analysis/exports/pprof.c \
	tools/analysis/exports/profile.c tools/analysis/exports/profile.h \
	tools/analysis/exports/protobuf.c tools/analysis/exports/protobuf.h \
	tools/analysis/exports/rows.c \
	tools/analysis/exports/timeline.c tools/analysis/exports/timeline.h \
	tools/analysis/pass/analysis.c tools/analysis/pass/analysis.h \
	tools/analysis/pass/analyzer.h \
	tools/analysis/pass/event.c tools/analysis/pass/event.h \
	tools/analysis/pass/fields.c tools/analysis/pass/fields.h \
	tools/analysis/pass/lttng.c tools/analysis/pass/lttng.h \
	tools/analysis/pass/open-spans.c tools/analysis/pass/open-spans.h \
	tools/analysis/pass/processes.c tools/analysis/pass/processes.h \
	tools/analysis/pass/system-calls.c tools/analysis/pass/system-calls.h \
	tools/analysis/reports/blocked-time.c tools/analysis/reports/blocked-time.h \
	tools/analysis/reports/calls.c \
	tools/analysis/reports/counters.c \
	tools/analysis/reports/cpu.c \
	tools/analysis/reports/deadlock-text.c \
	tools/analysis/reports/failing-calls.c tools/analysis/reports/failing-calls.h \
	tools/analysis/reports/files-and-net.c \
	tools/analysis/reports/growth.c \
	tools/analysis/reports/histogram.c tools/analysis/reports/histogram.h \
	tools/analysis/reports/kinds.c tools/analysis/reports/kinds.h \
	tools/analysis/reports/latency.c \
	tools/analysis/reports/leaks.c \
	tools/analysis/reports/locks.c \
	tools/analysis/reports/memory.c \
	tools/analysis/reports/process-tree.c tools/analysis/reports/process-tree.h \
	tools/analysis/reports/recordings.c tools/analysis/reports/recordings.h \
	tools/analysis/reports/summary.c \
	tools/analysis/reports/suppressed.c tools/analysis/reports/suppressed.h \
	tools/analysis/reports/thread-text.c tools/analysis/reports/thread-text.h \
	tools/analysis/reports/threads.c \
	tools/analysis/reports/why-cpu.c \
	tools/analysis/reports/why-program.c \
	tools/analysis/reports/why-reasons.c \
	tools/analysis/reports/why-text.c \
	tools/analysis/reports/why.c tools/analysis/reports/why.h \
	tools/analysis/tables/choices.c tools/analysis/tables/choices.h \
	tools/analysis/tables/compare.c tools/analysis/tables/compare.h \
	tools/analysis/tables/gate.c tools/analysis/tables/gate.h \
	tools/analysis/tables/match.c tools/analysis/tables/match.h \
	tools/analysis/tables/report-json.c \
	tools/analysis/tables/report-text.c \
	tools/analysis/tables/report.c tools/analysis/tables/report.h \
	tools/analysis/tables/row-keys.c tools/analysis/tables/row-keys.h \
	tools/analysis/tables/table.c

# html.c takes the page's files into the command as they are.
PAGE_FILES = \
	tools/analysis/exports/html/data.js \
	tools/analysis/exports/html/dom.js \
	tools/analysis/exports/html/flame.js \
	tools/analysis/exports/html/format.js \
	tools/analysis/exports/html/frames.js \
	tools/analysis/exports/html/gestures.js \
	tools/analysis/exports/html/keys.js \
	tools/analysis/exports/html/layout.js \
	tools/analysis/exports/html/main.js \
	tools/analysis/exports/html/navigate.js \
	tools/analysis/exports/html/overview.js \
	tools/analysis/exports/html/page.css \
	tools/analysis/exports/html/page.html \
	tools/analysis/exports/html/paint.js \
	tools/analysis/exports/html/panel.js \
	tools/analysis/exports/html/search.js \
	tools/analysis/exports/html/source.js \
	tools/analysis/exports/html/state.js \
	tools/analysis/exports/html/tables.js \
	tools/analysis/exports/html/timeline.js
EXTRA_DIST += $(PAGE_FILES) \
	tools/analysis/exports/html/data.d.ts \
	tools/analysis/exports/html/jsconfig.json
tools/analysis/exports/html.$(OBJEXT): $(PAGE_FILES)
