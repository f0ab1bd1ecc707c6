# Finds the lost blocks of another process.
noinst_LIBRARIES += tools/libscan.a

tools_libscan_a_SOURCES = \
	tools/scan/heap.c tools/scan/heap.h \
	tools/scan/kind-list.c tools/scan/kind-list.h \
	tools/scan/mark.c tools/scan/mark.h \
	tools/scan/memory.c tools/scan/memory.h \
	tools/scan/roots.c tools/scan/roots.h \
	tools/scan/scan.c tools/scan/scan.h \
	tools/scan/threads.c tools/scan/threads.h
