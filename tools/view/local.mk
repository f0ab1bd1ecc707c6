# lttctf view, and the index that it answers from.
lttctf_SOURCES += \
	tools/ctl/trace/view.c \
	tools/view/answers.c tools/view/answers.h \
	tools/view/index.c tools/view/index.h \
	tools/view/mark-search.c
