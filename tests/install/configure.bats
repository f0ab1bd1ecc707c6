#!/usr/bin/env bats
# What configure says of packages that are missing or left out.

load install

# configure_without 'MODULE...' [OPTION]...: with a pkg-config that does not know those modules.
configure_without() {
	cat >pkg-config <<-END
		#!/bin/sh
		for module in $1; do
			case "\$*" in *\$module*) exit 1 ;; esac
		done
		exec pkg-config "\$@"
	END
	chmod +x pkg-config
	configure_in . PKG_CONFIG="$PWD/pkg-config" --disable-dependency-tracking "${@:2}"
}

setup() {
	enter_test_folder
	[[ ! -e $SOURCE/config.status ]] || skip 'the source tree is configured; build outside it'
}

@test "configure names all missing packages at once, with those that an option insists on" {
	run -1 configure_without 'liburcu inih libdw libzstd liblzma' --with-zstd
	assert_contains "$output" $'  liburcu 0.13 or later\n  inih 53 or later\n  libdw 0.175 or later\n'
	assert_equal "${lines[-1]}" \
		'On Debian: sudo apt-get install liburcu-dev libinih-dev libdw-dev libzstd-dev'
}

@test "configure ends with the features, and says why each one is left out" {
	run -0 configure_without libzstd --without-openssl D3_SCRIPT=/nonexistent
	assert_matches "$output" 'zstd +zstd compression +no; on Debian, install libzstd-dev'
	assert_matches "$output" 'openssl +encryption, MD5, SHA-1 +no, by --without-openssl'
	assert_matches "$output" 'd3 +the HTML export +no; on Debian, install node-d3'
	assert_matches "$output" 'cmocka +make check +yes'
	assert_equal "$(grep -cE '^#define WITH_(ZSTD|OPENSSL|D3) 0$' config.h)" 3
}
