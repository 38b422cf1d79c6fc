# FreeBSD's make and the GNU Make 3 of macOS cannot read the Makefile. They install gmake, and hand over to it.

.PHONY: all bench deps

all bench:
	@MAKEFLAGS= gmake $@

deps:
	@scripts/install-deps

.DEFAULT:
	@MAKEFLAGS= gmake $@
