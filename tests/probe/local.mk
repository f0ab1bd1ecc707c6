EXTRA_DIST += tests/probe/probe.bash
