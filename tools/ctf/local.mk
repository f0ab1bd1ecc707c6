# The format. Libtool builds it, since the reader's shared library takes it in too.
noinst_LTLIBRARIES += tools/libctf.la

tools_libctf_la_SOURCES = \
	tools/common/arena.c tools/common/arena.h \
	tools/common/buffer.h \
	tools/common/library.c tools/common/library.h \
	tools/ctf/bits.h \
	tools/ctf/clock-pairs.c tools/ctf/clock-pairs.h \
	tools/ctf/codec.c tools/ctf/codec.h \
	tools/ctf/compress.c \
	tools/ctf/decode.c tools/ctf/decode.h \
	tools/ctf/encode.c tools/ctf/encode.h \
	tools/ctf/file.c tools/ctf/file.h \
	tools/ctf/limits.h \
	tools/ctf/link.c tools/ctf/link.h \
	tools/ctf/merge.c tools/ctf/merge.h \
	tools/ctf/metadata-file.c tools/ctf/metadata-file.h \
	tools/ctf/metadata.c tools/ctf/metadata.h \
	tools/ctf/packet-reader.c tools/ctf/packet-reader.h \
	tools/ctf/packet-search.c \
	tools/ctf/packet.c tools/ctf/packet.h \
	tools/ctf/plan.c tools/ctf/plan.h \
	tools/ctf/sequels.c tools/ctf/sequels.h \
	tools/ctf/sharing.c tools/ctf/sharing.h \
	tools/ctf/shortcuts.c \
	tools/ctf/stream-file.c tools/ctf/stream-file.h \
	tools/ctf/stream-packets.c \
	tools/ctf/stream-skim.c \
	tools/ctf/stream.c tools/ctf/stream.h \
	tools/ctf/trace-set.c tools/ctf/trace-set.h \
	tools/ctf/tsdl-attributes.c \
	tools/ctf/tsdl-basic-types.c \
	tools/ctf/tsdl-blocks.c \
	tools/ctf/tsdl-declarations.c \
	tools/ctf/tsdl-lexer.c tools/ctf/tsdl-lexer.h \
	tools/ctf/tsdl-parser.h \
	tools/ctf/tsdl-print.c tools/ctf/tsdl-print.h \
	tools/ctf/tsdl-scope.c \
	tools/ctf/tsdl-specifiers.c \
	tools/ctf/types.c tools/ctf/types.h \
	tools/ctf/value.c tools/ctf/value.h
tools_libctf_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
tools_libctf_la_LIBADD = $(UUID_LIBS)
