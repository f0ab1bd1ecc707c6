# Man pages, and what else is made from the sources for the manual.
man_MANS = doc/man/lttctf.1 doc/man/lttctf-sessiond.1 \
	doc/man/lttctf-tracepoint.3 doc/man/lttctf-reader.3
CLEANFILES += $(man_MANS) print-commands

# It runs on the build machine, also in a cross build. It holds the commands' descriptions but none
# of their code, so it needs only libc. The two programs stand for their sources, and are not run.
print-commands: doc/man/print-commands.c lttctf$(EXEEXT) lttctf-sessiond$(EXEEXT)
	$(AM_V_CCLD)$(CC_FOR_BUILD) -std=gnu11 -w -DWITHOUT_COMMAND_CODE \
		$(DEFAULT_INCLUDES) -include config.h -I$(srcdir) -I$(srcdir)/include \
		-ffunction-sections -fdata-sections -Wl,--gc-sections -o $@ \
		$(srcdir)/doc/man/print-commands.c $(srcdir)/tools/common/alloc.c \
		$(srcdir)/tools/common/command-spec.c \
		$$(grep -l '^const struct command_spec' $(srcdir)/tools/ctl/*/*.c)

$(man_MANS): print-commands doc/man/make-page doc/man/roff.awk \
		doc/man/introduction.md doc/man/environment.md \
		doc/guides/tracepoints.md doc/reference/json.md doc/reference/limits.md \
		doc/reference/patterns-and-filters.md doc/reference/reader-api.md \
		doc/reference/sessions.md doc/reference/tracepoints.md \
		include/lttctf/lttctf.h include/lttctf/reader.h include/lttctf/tracepoint.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && AWK='$(AWK)' $(srcdir)/doc/man/make-page $(@F) $(PACKAGE_VERSION) \
		./print-commands >$@.new && mv $@.new $@

# The table of events in doc/reference/shim.md is kept in the tree, so that it can be read unbuilt.
.PHONY: update-shim-events
update-shim-events: lttctf$(EXEEXT) liblttctf-preload.la
	$(srcdir)/doc/man/shim-events ./lttctf .libs/liblttctf-preload.so <$(srcdir)/doc/reference/shim.md >shim.md.new
	mv shim.md.new $(srcdir)/doc/reference/shim.md

include completion/local.mk
