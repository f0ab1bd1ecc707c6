# `make check-valgrind`: any memory error or leak fails it.
VALGRIND = valgrind --quiet --error-exitcode=99 --fair-sched=yes --leak-check=full \
	--suppressions=$(abs_srcdir)/tests/valgrind/suppressions.txt \
	--show-leak-kinds=definite,indirect,possible --errors-for-leak-kinds=definite,indirect,possible
EXTRA_DIST += tests/valgrind/record.bats tests/valgrind/suppressions.txt

.PHONY: check-valgrind
check-valgrind:
	@command -v valgrind >/dev/null || \
		{ echo 'valgrind is missing; on Debian, install valgrind' >&2; exit 1; }
	LTTCTF_CHECKER='$(VALGRIND)' $(MAKE) $(AM_MAKEFLAGS) check TESTS='$(UNIT_TESTS)'
	$(AM_TESTS_ENVIRONMENT) LTTCTF_CHECKER='$(VALGRIND)' \
		$(LOG_COMPILER) $(srcdir)/tests/valgrind/record.bats
