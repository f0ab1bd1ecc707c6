# The format. Libtool builds it, since the reader's shared library takes it in too.
noinst_LTLIBRARIES += tools/libctf.la

tools_libctf_la_SOURCES = \
	tools/common/arena.c tools/common/arena.h \
	tools/common/buffer.h \
	tools/common/dictionary.c tools/common/dictionary.h \
	tools/common/library.c tools/common/library.h \
	tools/common/map.c tools/common/map.h \
	tools/ctf/codec/codec.c tools/ctf/codec/codec.h \
	tools/ctf/codec/compress.c tools/ctf/codec/compress.h \
	tools/ctf/ctf2/field-class.c tools/ctf/ctf2/field-class.h \
	tools/ctf/ctf2/json.c tools/ctf/ctf2/json.h \
	tools/ctf/ctf2/names.c tools/ctf/ctf2/names.h \
	tools/ctf/ctf2/parse.c tools/ctf/ctf2/parse.h \
	tools/ctf/ctf2/print.c tools/ctf/ctf2/print.h \
	tools/ctf/model/bits.h \
	tools/ctf/model/clock-pairs.c tools/ctf/model/clock-pairs.h \
	tools/ctf/model/error.c tools/ctf/model/error.h \
	tools/ctf/model/block-kind.h \
	tools/ctf/model/fact-line.c tools/ctf/model/fact-line.h \
	tools/ctf/model/fast-paths.c tools/ctf/model/fast-paths.h \
	tools/ctf/model/limits.h \
	tools/ctf/model/metadata.c tools/ctf/model/metadata.h \
	tools/ctf/model/plan.c tools/ctf/model/plan.h \
	tools/ctf/model/planner-state.h \
	tools/ctf/model/planner.c tools/ctf/model/planner.h \
	tools/ctf/model/printer.h \
	tools/ctf/model/references.c tools/ctf/model/references.h \
	tools/ctf/model/resolve.c tools/ctf/model/resolve.h \
	tools/ctf/model/stored.c tools/ctf/model/stored.h \
	tools/ctf/model/types.c tools/ctf/model/types.h \
	tools/ctf/model/value-copy.c tools/ctf/model/value-copy.h \
	tools/ctf/model/value.c tools/ctf/model/value.h \
	tools/ctf/read/decode.c tools/ctf/read/decode.h \
	tools/ctf/read/file.c tools/ctf/read/file.h \
	tools/ctf/read/images.c tools/ctf/read/images.h \
	tools/ctf/read/merge.c tools/ctf/read/merge.h \
	tools/ctf/read/metadata-cache.c tools/ctf/read/metadata-cache.h \
	tools/ctf/read/metadata-file.c tools/ctf/read/metadata-file.h \
	tools/ctf/read/packet-reader.c tools/ctf/read/packet-reader.h \
	tools/ctf/read/packet-search.c tools/ctf/read/packet-search.h \
	tools/ctf/read/stream-continuation.c tools/ctf/read/stream-continuation.h \
	tools/ctf/read/stream-count.c tools/ctf/read/stream-count.h \
	tools/ctf/read/stream-packets.c tools/ctf/read/stream-packets.h \
	tools/ctf/read/stream-state.h \
	tools/ctf/read/stream.c tools/ctf/read/stream.h \
	tools/ctf/read/trace-set.c tools/ctf/read/trace-set.h \
	tools/ctf/tsdl/attributes.c tools/ctf/tsdl/attributes.h \
	tools/ctf/tsdl/basic-types.c tools/ctf/tsdl/basic-types.h \
	tools/ctf/tsdl/field-names.c tools/ctf/tsdl/field-names.h \
	tools/ctf/tsdl/grammar.c tools/ctf/tsdl/grammar.h \
	tools/ctf/tsdl/lexer.c tools/ctf/tsdl/lexer.h \
	tools/ctf/tsdl/parse.c tools/ctf/tsdl/parse.h \
	tools/ctf/tsdl/print.c tools/ctf/tsdl/print.h \
	tools/ctf/tsdl/scope.c tools/ctf/tsdl/scope.h \
	tools/ctf/write/encode.c tools/ctf/write/encode.h \
	tools/ctf/write/packet.c tools/ctf/write/packet.h \
	tools/ctf/write/stream-file.c tools/ctf/write/stream-file.h
tools_libctf_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
tools_libctf_la_LIBADD = $(UUID_LIBS)
