# Building for other platforms than this one; see docs/install.md. Included by the Makefile.

.PHONY: check-cross check-arm cross-parts

# --- With zig cc, which has the headers of other systems and links for them ---

ZIG = $(shell scripts/find-tool zig)
# TARGET FOLDER. The libraries' headers are this system's, which come after the target's own.
make_with_zig = $(MAKE) --no-print-directory BUILD=$(2) MACHINE=$(1) CC='$(ZIG) cc -target $(1)' \
                CPPFLAGS='-idirafter $(BUILD)/headers' CFLAGS='-O2 -g0 $(filter -Werror,$(CFLAGS))' LDFLAGS= \
                JAVA_HOME='$(JDK)'

LIBRARY_HEADERS := sqlite3.h sqlite3ext.h jansson.h jansson_config.h zstd.h zstd_errors.h lz4.h zlib.h zconf.h \
                   isa-l archive.h archive_entry.h utf8proc.h xxhash.h microhttpd.h curses.h ncurses_dll.h \
                   unctrl.h term.h check.h check_stdint.h

$(BUILD)/headers:
	@mkdir -p $@.new && ln -sf $(LIBRARY_HEADERS:%=/usr/include/%) $@.new && mv $@.new $@

# The tests differ little, so one target compiles them.
cross-parts: $(AGENT) $(call objects,$(CORE_SOURCES) $(TOOL_SOURCES) $(if $(IS_ARM),$(TEST_SOURCES)))

CROSS_TARGETS ?= aarch64-macos x86_64-macos x86_64-freebsd.14.0

cross-%: $(BUILD)/headers
	+@$(call make_with_zig,$*,$(BUILD)/cross/$*) cross-parts

check-cross: $(CROSS_TARGETS:%=cross-%) ## link the agent and compile the tools for macOS and FreeBSD; needs zig
	$$(scripts/find-tool actionlint)

# --- For Linux on ARM, under qemu-user ---

ARM := $(BUILD)/arm

# Debian's cross compiler, with the libraries from its arm64 packages.
check-arm: all ## cross-build for aarch64, and run the tests under qemu-user
	+@root=$$(scripts/find-arm-system) && libraries=$$root/usr/lib/aarch64-linux-gnu && \
	$(MAKE) --no-print-directory BUILD=$(ARM) CC="aarch64-linux-gnu-gcc --sysroot=$$root" JAVA_HOME='$(JDK)' \
	    LDFLAGS="-L$$libraries -Wl,-rpath-link,$$root/lib/aarch64-linux-gnu:$$libraries" \
	    $(patsubst $(BUILD)/%,$(ARM)/%,$(TOOLS) $(EXTENSION) $(AGENT) $(UNIT_TESTS))
	JAVA_HOME='$(JDK)' tests/arm/run $(BUILD) $(ARM) $(ARM_PARTS)
