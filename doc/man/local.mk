# Man pages, and what else is made from the sources for the manual.
man_MANS = doc/man/lttctf.1 doc/man/lttctf-sessiond.1 \
	doc/man/lttctf-tracepoint.3 doc/man/lttctf-reader.3
CLEANFILES += $(man_MANS)

# The programs stand for their sources, which hold the help texts. They are not run.
$(man_MANS): lttctf$(EXEEXT) lttctf-sessiond$(EXEEXT) \
		doc/man/make-page doc/man/help.awk doc/man/roff.awk \
		doc/man/introduction.md doc/man/environment.md \
		doc/reader-api.md doc/reading.md doc/record.md doc/sessions.md doc/tracepoints.md \
		include/lttctf/lttctf.h include/lttctf/reader.h include/lttctf/tracepoint.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && AWK='$(AWK)' $(srcdir)/doc/man/make-page $(@F) $(PACKAGE_VERSION) \
		$(CC) -E $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) >$@.new && mv $@.new $@

# The table of events in doc/shim.md is kept in the tree, so that it can be read unbuilt.
.PHONY: update-shim-events
update-shim-events: lttctf$(EXEEXT) liblttctf-preload.la
	$(srcdir)/doc/man/shim-events ./lttctf .libs/liblttctf-preload.so <$(srcdir)/doc/shim.md >shim.md.new
	mv shim.md.new $(srcdir)/doc/shim.md

include completion/local.mk
