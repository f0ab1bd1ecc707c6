# Files that name the places of an installation. They are written while installing, since
# `make install prefix=...` may name other places than configure did.
EXTRA_DIST += packaging/lttctf.pc.in packaging/lttctf-reader.pc.in packaging/$(UNIT).in \
	packaging/lttctfConfig.cmake.in packaging/lttctfConfigVersion.cmake.in

install-data-local: install-pkg-config install-cmake install-unit
uninstall-local: uninstall-pkg-config uninstall-cmake uninstall-unit
.PHONY: install-pkg-config uninstall-pkg-config install-cmake uninstall-cmake install-unit uninstall-unit

PC_FILES = lttctf.pc lttctf-reader.pc
install-pkg-config:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	relative() { \
		case $$1 in \
		'$(prefix)' | '$(prefix)'/*) echo "\$${prefix}$${1#'$(prefix)'}" ;; \
		*) echo "$$1" ;; \
		esac; \
	}; \
	for file in $(PC_FILES); do \
		{ \
			printf '%s=%s\n' prefix '$(prefix)' exec_prefix "$$(relative '$(exec_prefix)')" \
				libdir "$$(relative '$(libdir)')" includedir "$$(relative '$(includedir)')"; \
			sed 's/[@]PACKAGE_VERSION@/$(PACKAGE_VERSION)/' "$(srcdir)/packaging/$$file.in"; \
		} >'$(DESTDIR)$(pkgconfigdir)'/$$file && \
		chmod 644 '$(DESTDIR)$(pkgconfigdir)'/$$file || exit; \
	done
uninstall-pkg-config:
	for file in $(PC_FILES); do rm -f '$(DESTDIR)$(pkgconfigdir)'/$$file; done

cmakedir = $(libdir)/cmake/lttctf
CMAKE_FILES = lttctfConfig.cmake lttctfConfigVersion.cmake
install-cmake:
	$(MKDIR_P) '$(DESTDIR)$(cmakedir)'
	relative() { realpath -m --relative-to='$(DESTDIR)$(cmakedir)' '$(DESTDIR)'"$$1"; }; \
	for file in $(CMAKE_FILES); do \
		sed -e 's/[@]PACKAGE_VERSION@/$(PACKAGE_VERSION)/' \
			-e "s|[@]includedir@|$$(relative '$(includedir)')|" \
			-e "s|[@]libdir@|$$(relative '$(libdir)')|" \
			"$(srcdir)/packaging/$$file.in" >'$(DESTDIR)$(cmakedir)'/$$file && \
		chmod 644 '$(DESTDIR)$(cmakedir)'/$$file || exit; \
	done
uninstall-cmake:
	for file in $(CMAKE_FILES); do rm -f '$(DESTDIR)$(cmakedir)'/$$file; done

UNIT = lttctf-sessiond.service
if INSTALL_UNIT
install-unit:
	$(MKDIR_P) '$(DESTDIR)$(userunitdir)'
	sed 's|[@]bindir@|$(bindir)|' $(srcdir)/packaging/$(UNIT).in >'$(DESTDIR)$(userunitdir)/$(UNIT)'
	chmod 644 '$(DESTDIR)$(userunitdir)/$(UNIT)'
uninstall-unit:
	rm -f '$(DESTDIR)$(userunitdir)/$(UNIT)'
endif

# Automake removes no directory. These are ours alone.
uninstall-hook:
	for folder in '$(DESTDIR)$(detaildir)' '$(DESTDIR)$(pkgincludedir)' '$(DESTDIR)$(docdir)' \
		'$(DESTDIR)$(cmakedir)'; do \
		test ! -d "$$folder" || rmdir --ignore-fail-on-non-empty "$$folder" || exit; \
	done

# Named one by one, since building the packages leaves its products among them.
EXTRA_DIST += \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/liblttctf-dev.examples \
	debian/liblttctf-dev.install \
	debian/liblttctf-reader1.install \
	debian/liblttctf1.install \
	debian/lttctf-tools.docs \
	debian/lttctf-tools.install \
	debian/lttctf-tools.lintian-overrides \
	debian/lttctf-tools.triggers \
	debian/rules \
	debian/source/format

# One file that runs on any x86-64 system with glibc 2.28 or later.
EXTRA_DIST += packaging/make-tarball
.PHONY: tarball
tarball:
	$(srcdir)/packaging/make-tarball $(distdir)-linux-x86_64 $(WERROR:-Werror=--enable-werror)
