# What the commands that read traces are made of.
noinst_LIBRARIES += tools/libreading.a

tools_libreading_a_SOURCES = \
	tools/common/progress.c tools/common/progress.h \
	tools/convert/copy-facts.c tools/convert/copy-facts.h \
	tools/convert/copy.c tools/convert/copy.h \
	tools/convert/declarations.c tools/convert/declarations.h \
	tools/convert/inputs.c tools/convert/inputs.h \
	tools/convert/layout.c tools/convert/layout.h \
	tools/convert/lttng.c tools/convert/lttng.h \
	tools/convert/options.h \
	tools/convert/output-stream.c tools/convert/output-stream.h \
	tools/convert/tags.c tools/convert/tags.h \
	tools/convert/translate.c tools/convert/translate.h \
	tools/convert/writer.c tools/convert/writer.h \
	tools/ctf/read/facts.c tools/ctf/read/facts.h \
	tools/ctf/read/flaws.c tools/ctf/read/flaws.h \
	tools/ctf/read/parts.c tools/ctf/read/parts.h \
	tools/ctf/read/repeats.c tools/ctf/read/repeats.h \
	tools/filter/class-cache.h \
	tools/filter/check.c tools/filter/check.h \
	tools/filter/look-ahead.c tools/filter/look-ahead.h \
	tools/filter/marks.c tools/filter/marks.h \
	tools/filter/match.c tools/filter/match.h \
	tools/filter/span-filter.c tools/filter/span-filter.h \
	tools/filter/time-parse.c tools/filter/time-parse.h \
	tools/filter/selection.c tools/filter/selection.h \
	tools/print/contexts.c tools/print/contexts.h \
	tools/print/json-event.c tools/print/json-event.h \
	tools/print/lines.c tools/print/lines.h \
	tools/print/stacks.c tools/print/stacks.h \
	tools/print/text-event.c tools/print/text-event.h \
	tools/print/text-value.c tools/print/text-value.h \
	tools/print/text.c tools/print/text.h \
	tools/repair/edits.c tools/repair/edits.h \
	tools/repair/files.c tools/repair/files.h \
	tools/repair/repair.c tools/repair/repair.h \
	tools/spans/class.c tools/spans/class.h \
	tools/spans/pairer.c tools/spans/pairer.h \
	tools/spans/requests.c tools/spans/requests.h \
	tools/spans/threads.c tools/spans/threads.h \
	tools/text/digits.h \
	tools/text/format.c tools/text/format.h \
	tools/text/json.c tools/text/json.h

READING_LIBS = tools/libreading.a tools/libctf.la tools/libcommon.a \
	liblttctf/libsyscalls.la liblttctf/libshared.la $(UUID_LIBS)
