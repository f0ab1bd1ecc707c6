# The command's part in `record --call`.
noinst_LIBRARIES += tools/ctl/call/libcall.a

tools_ctl_call_libcall_a_SOURCES = \
	tools/ctl/call/debug-prototype.c tools/ctl/call/debug-prototype.h \
	tools/ctl/call/debug-types.c tools/ctl/call/debug-types.h \
	tools/ctl/call/declarator.c tools/ctl/call/declarator.h \
	tools/ctl/call/function-option.c \
	tools/ctl/call/known-types.c tools/ctl/call/known-types.h \
	tools/ctl/call/lookup.c tools/ctl/call/lookup.h \
	tools/ctl/call/macros.c tools/ctl/call/macros.h \
	tools/ctl/call/option.c tools/ctl/call/option.h \
	tools/ctl/call/prototype.c tools/ctl/call/prototype.h \
	tools/ctl/call/source.c tools/ctl/call/source.h \
	tools/ctl/call/specifiers.c tools/ctl/call/specifiers.h \
	tools/ctl/call/subject.c tools/ctl/call/subject.h \
	tools/ctl/call/table.c tools/ctl/call/table.h \
	tools/ctl/call/tokens.c tools/ctl/call/tokens.h \
	tools/ctl/call/warnings.c tools/ctl/call/warnings.h
