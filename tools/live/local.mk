# Live figures, and the commands that show them.
tools_libreading_a_SOURCES += \
	tools/live/feed-set.h \
	tools/live/feed-trace.c tools/live/feed-trace.h \
	tools/live/feed.c tools/live/feed.h \
	tools/live/figures.c tools/live/figures.h \
	tools/live/json.c \
	tools/live/prometheus.c \
	tools/live/row-stacks.c tools/live/row-stacks.h \
	tools/live/sheet.c tools/live/sheet.h \
	tools/live/views.c tools/live/views.h \
	tools/live/writers.h

lttctf_SOURCES += \
	tools/ctl/live/held-output.c tools/ctl/live/held-output.h \
	tools/ctl/live/metrics.c \
	tools/ctl/live/monitor.c tools/ctl/live/monitor.h \
	tools/ctl/live/screen.c tools/ctl/live/screen.h \
	tools/ctl/live/source.c tools/ctl/live/source.h \
	tools/ctl/live/terminal.c tools/ctl/live/terminal.h \
	tools/ctl/live/top.c \
	tools/ctl/live/watch.c \
	tools/http/server.c tools/http/server.h
