if HAVE_ZYDIS
lttctf_probe_SOURCES += \
	tools/probe/uprobes/batch.c tools/probe/uprobes/batch.h \
	tools/probe/uprobes/exits.c tools/probe/uprobes/exits.h \
	tools/probe/uprobes/hit.c tools/probe/uprobes/hit.h \
	tools/probe/uprobes/opening.c tools/probe/uprobes/opening.h \
	tools/probe/uprobes/plan-functions.c \
	tools/probe/uprobes/plan-usdt.c \
	tools/probe/uprobes/plan.c tools/probe/uprobes/plan.h \
	tools/probe/uprobes/source.c
lttctf_probe_LDADD += $(IBERTY_LIBS)
endif
