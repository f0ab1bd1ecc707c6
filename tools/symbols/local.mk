tools_libreading_a_SOURCES += \
	tools/symbols/binary.c tools/symbols/binary.h \
	tools/symbols/debuginfod.c tools/symbols/debuginfod.h \
	tools/symbols/demangle.c tools/symbols/demangle.h \
	tools/symbols/dropped-lines.c tools/symbols/dropped-lines.h \
	tools/symbols/dwarf-file.c \
	tools/symbols/elf-file.c tools/symbols/elf-file.h \
	tools/symbols/exported-code.c tools/symbols/exported-code.h \
	tools/symbols/function.c tools/symbols/function.h \
	tools/symbols/generated.c tools/symbols/generated.h \
	tools/symbols/image.c tools/symbols/image.h \
	tools/symbols/kept-binaries.c tools/symbols/kept-binaries.h \
	tools/symbols/libdw.c tools/symbols/libdw.h \
	tools/symbols/problems.c tools/symbols/problems.h \
	tools/symbols/running.c tools/symbols/running.h \
	tools/symbols/same-lines.c tools/symbols/same-lines.h \
	tools/symbols/source-lines.c \
	tools/symbols/stack-text.c tools/symbols/stack-text.h \
	tools/symbols/symbol-table.c \
	tools/symbols/symbols.c tools/symbols/symbols.h \
	tools/symbols/types.h
READING_LIBS += tools/libremote.a tools/libcommon.a tools/libctf.la liblttctf/libshared.la $(IBERTY_LIBS)
