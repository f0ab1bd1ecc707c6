# The commands that read traces.
noinst_LIBRARIES += tools/libreading.a

tools_libreading_a_SOURCES = \
	tools/common/progress.c tools/common/progress.h \
	tools/filter/class-cache.h \
	tools/filter/filter.c tools/filter/filter.h \
	tools/filter/match.c tools/filter/match.h \
	tools/filter/moment.c tools/filter/moment.h \
	tools/filter/selection.c tools/filter/selection.h \
	tools/filter/spans.c tools/filter/spans.h \
	tools/print/contexts.c tools/print/contexts.h \
	tools/print/format.c tools/print/format.h \
	tools/print/json.c tools/print/json.h \
	tools/print/lines.c tools/print/lines.h \
	tools/print/symbols.c tools/print/symbols.h \
	tools/print/text.c tools/print/text.h \
	tools/print/text-event.c tools/print/text-event.h \
	tools/print/text-value.c tools/print/text-value.h

READING_LIBS = tools/libreading.a tools/libctf.la tools/libcommon.a liblttctf/libshared.la

lttctf_SOURCES += \
	tools/ctl/check.c \
	tools/ctl/print.c \
	tools/ctl/reading.c tools/ctl/reading.h
