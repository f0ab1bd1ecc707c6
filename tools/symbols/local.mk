tools_libreading_a_SOURCES += \
	tools/symbols/binary.c tools/symbols/binary.h \
	tools/symbols/image.c tools/symbols/image.h \
	tools/symbols/libdw.c tools/symbols/libdw.h \
	tools/symbols/same-lines.c tools/symbols/same-lines.h \
	tools/symbols/source-lines.c \
	tools/symbols/stack-text.c tools/symbols/stack-text.h \
	tools/symbols/symbol-table.c \
	tools/symbols/symbols.c tools/symbols/symbols.h \
	tools/symbols/types.h
