tools_libreading_a_SOURCES += \
	tools/suppress/file.c tools/suppress/file.h \
	tools/suppress/match.c tools/suppress/match.h
