#!/usr/bin/env bats
# Installing from the tarball, from a clone and from Debian packages, with the build tree deleted.

export BATS_TEST_TIMEOUT=3600

load install

unpack_tarball() {
	make_in_build distdir-am distdir="$PWD/lttctf" top_distdir="$PWD/lttctf"
	tar czf lttctf.tar.gz lttctf
	rm -rf lttctf
	tar xzf lttctf.tar.gz
}

# Builds ./lttctf in place. A copy of it is put back only to uninstall.
assert_installs() {
	local flags

	make_open_folder
	forget_outer_make
	(cd lttctf && ./configure --quiet --prefix="$OPEN/prefix" CFLAGS=-O0 &&
		make -s -j"$(nproc)" && make -s install)
	cp lttctf/examples/hello.c .
	tar cf built.tar --format=posix lttctf
	rm -rf lttctf

	read -ra flags < <(PKG_CONFIG_PATH=$OPEN/prefix/lib/pkgconfig pkg-config --cflags --libs lttctf)
	cc hello.c -o "$OPEN/hello" "${flags[@]}"
	assert_records "$OPEN/prefix/bin/lttctf" "$OPEN/hello"

	tar xf built.tar
	make -s -C lttctf uninstall
	assert_equal "$(leftovers_in "$OPEN/prefix")" ''
}

@test "it installs from the tarball" {
	unpack_tarball
	assert_installs
}

@test "it installs from a clone" {
	git -C "$SOURCE" ls-files --error-unmatch configure.ac &>/dev/null || skip 'this is not a clone'
	git clone --quiet "file://$SOURCE" lttctf
	lttctf/autogen.sh
	assert_installs
}

# They are unpacked rather than installed, which would change this machine.
@test "the Debian packages build, satisfy lintian and record a program" {
	local package libraries

	need_command dh
	need_command lintian
	unpack_tarball
	forget_outer_make
	(cd lttctf && DEB_BUILD_OPTIONS='nocheck noopt' dpkg-buildpackage --build=binary --no-sign) 3>&-
	lintian --fail-on error,warning ./*.changes
	cp lttctf/examples/hello.c .
	rm -rf lttctf

	make_open_folder
	for package in lttctf-tools liblttctf1 liblttctf-reader1 liblttctf-dev; do
		dpkg-deb --extract "$package"_*.deb "$OPEN"
	done
	libraries=$OPEN/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	cc -I"$OPEN/usr/include" hello.c -o "$OPEN/hello" -L"$libraries" -Wl,-rpath,"$libraries" -llttctf
	assert_records "$OPEN/usr/bin/lttctf" "$OPEN/hello"
	need_command cmake
	cmake -S "$OPEN/usr/share/doc/liblttctf-dev/examples" -B built -DCMAKE_PREFIX_PATH="$OPEN/usr"
	cmake --build built
}
