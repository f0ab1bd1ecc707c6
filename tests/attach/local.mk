EXTRA_DIST += tests/attach/attach.bash
