tools_libreading_a_SOURCES += \
	tools/analysis/analyzers/descriptors.c tools/analysis/analyzers/descriptors.h \
	tools/analysis/analyzers/heap.c tools/analysis/analyzers/heap.h \
	tools/analysis/analyzers/io-calls.c \
	tools/analysis/analyzers/lock-conditions.c \
	tools/analysis/analyzers/lock-holds.c \
	tools/analysis/analyzers/lock-order.c \
	tools/analysis/analyzers/lock-waits.c \
	tools/analysis/analyzers/locks.c tools/analysis/analyzers/locks.h \
	tools/analysis/analyzers/open-calls.c \
	tools/analysis/analyzers/socket-calls.c tools/analysis/analyzers/socket-calls.h \
	tools/analysis/analyzers/targets.c tools/analysis/analyzers/targets.h
