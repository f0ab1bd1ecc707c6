tools_libreading_a_SOURCES += \
	tools/analysis/analyzers/block-kinds.c tools/analysis/analyzers/block-kinds.h \
	tools/analysis/analyzers/built-in-allocators.c tools/analysis/analyzers/built-in-allocators.h \
	tools/analysis/analyzers/causes.c tools/analysis/analyzers/causes.h \
	tools/analysis/analyzers/counters.c tools/analysis/analyzers/counters.h \
	tools/analysis/analyzers/deadlocks.c \
	tools/analysis/analyzers/described.c tools/analysis/analyzers/described.h \
	tools/analysis/analyzers/description.h \
	tools/analysis/analyzers/descriptors.c tools/analysis/analyzers/descriptors.h \
	tools/analysis/analyzers/failure.c tools/analysis/analyzers/failure.h \
	tools/analysis/analyzers/fd-table.c tools/analysis/analyzers/fd-table.h \
	tools/analysis/analyzers/growth-caches.c \
	tools/analysis/analyzers/growth.c tools/analysis/analyzers/growth.h \
	tools/analysis/analyzers/heap-owners.c tools/analysis/analyzers/heap-owners.h \
	tools/analysis/analyzers/heap.c tools/analysis/analyzers/heap.h \
	tools/analysis/analyzers/history-calls.c tools/analysis/analyzers/history-calls.h \
	tools/analysis/analyzers/history-channels.c \
	tools/analysis/analyzers/history-describe.c \
	tools/analysis/analyzers/history-futex.c \
	tools/analysis/analyzers/history-states.c \
	tools/analysis/analyzers/history-tracks.c \
	tools/analysis/analyzers/history.c tools/analysis/analyzers/history.h \
	tools/analysis/analyzers/io-calls.c \
	tools/analysis/analyzers/lock-conditions.c \
	tools/analysis/analyzers/lock-holds.c \
	tools/analysis/analyzers/lock-order.c \
	tools/analysis/analyzers/lock-waits.c \
	tools/analysis/analyzers/locks.c tools/analysis/analyzers/locks.h \
	tools/analysis/analyzers/mappings.c tools/analysis/analyzers/mappings.h \
	tools/analysis/analyzers/open-calls.c \
	tools/analysis/analyzers/rare-field.h \
	tools/analysis/analyzers/replies.c tools/analysis/analyzers/replies.h \
	tools/analysis/analyzers/series.c tools/analysis/analyzers/series.h \
	tools/analysis/analyzers/slowest.c tools/analysis/analyzers/slowest.h \
	tools/analysis/analyzers/socket-calls.c tools/analysis/analyzers/socket-calls.h \
	tools/analysis/analyzers/stages.c tools/analysis/analyzers/stages.h \
	tools/analysis/analyzers/targets.c tools/analysis/analyzers/targets.h \
	tools/analysis/analyzers/thread-history.h \
	tools/analysis/analyzers/thread-period.h \
	tools/analysis/analyzers/thread-states.c tools/analysis/analyzers/thread-states.h \
	tools/analysis/analyzers/thread-switches.c \
	tools/analysis/analyzers/thread-waits.c \
	tools/analysis/analyzers/timeouts.c tools/analysis/analyzers/timeouts.h \
	tools/analysis/analyzers/transfers.c tools/analysis/analyzers/transfers.h
