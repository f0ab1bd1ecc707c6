# <lttctf/reader.h>. It is shared only, since an archive could not hide the names inside it.
lib_LTLIBRARIES += liblttctf-reader.la
pkginclude_HEADERS += include/lttctf/reader.h

liblttctf_reader_la_SOURCES = \
	liblttctf/shared/glob.c \
	liblttctf/shared/usdt-name.c \
	tools/common/alloc.c \
	tools/common/constant-tables.c \
	tools/common/constants.c \
	tools/common/io.c \
	tools/common/message.c \
	tools/common/nearest.c \
	tools/common/packet-options.c \
	tools/common/pattern.c \
	tools/common/quote.c \
	tools/common/units.c \
	tools/filter/check.c \
	tools/filter/comparison.c \
	tools/filter/filter.c \
	tools/filter/marks.c \
	tools/filter/match.c \
	tools/filter/selection.c \
	tools/filter/span-filter.c \
	tools/reader/reader.c \
	tools/reader/values.c tools/reader/values.h \
	tools/spans/class.c \
	tools/spans/pairer.c \
	tools/spans/requests.c \
	tools/spans/threads.c
liblttctf_reader_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
liblttctf_reader_la_LIBADD = tools/libctf.la
liblttctf_reader_la_LIBTOOLFLAGS = --tag=disable-static
liblttctf_reader_la_LDFLAGS = -no-undefined -version-info 1:0:0 \
	-Wl,--version-script=$(srcdir)/tools/reader/liblttctf-reader.map
EXTRA_liblttctf_reader_la_DEPENDENCIES = tools/reader/liblttctf-reader.map
EXTRA_DIST += tools/reader/liblttctf-reader.map
