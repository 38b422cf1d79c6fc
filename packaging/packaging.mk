# Installing and packing; see docs/install.md. Included by the Makefile.

PREFIX ?= /usr/local
# Through the environment, they may hold spaces and quotes.
export PREFIX DESTDIR

VERSION := $(shell sed -n 's/.*define TOOLKIT_VERSION "\(.*\)"/\1/p' src/base/common.h)
RELEASE := hprof-toolkit-$(VERSION)
DIST := $(BUILD)/dist
TOOL_NAMES := $(notdir $(TOOLS))

# Packages take their dates from the sources, not from the clock.
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)
TAR = tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX \
      --mtime=@$(SOURCE_DATE_EPOCH)

.PHONY: portable-libraries share complete install uninstall deb dist dist-bin check-install check-bare

# --- Man pages and completions, from each tool's table of flags ---

all: share
share: $(TOOL_NAMES:%=$(BUILD)/share/%.1) $(TOOL_NAMES:%=$(BUILD)/share/bash/%) \
       $(TOOL_NAMES:%=$(BUILD)/share/zsh/_%)

# The tool itself, with packaging/describe in place of the parser of its flags.
$(BUILD)/obj/describe/%.o: src/cli/%.c Makefile
	@mkdir -p $(@D)
	$(call say,compile $<)$(CC) $(COMPILE_FLAGS) $(CFLAGS) -Dcommand_parse=describe -MMD -MP -c $< -o $@

$(BUILD)/describe/%: $(BUILD)/obj/describe/%.o $(call objects,$(wildcard packaging/describe/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/share/%.1: $(BUILD)/describe/%
	@mkdir -p $(@D)
	$(call say,write $@)$< man $$(date -u -d @$(SOURCE_DATE_EPOCH) +%F 2>/dev/null || date -u -r $(SOURCE_DATE_EPOCH) +%F) $(TOOL_NAMES) >$@

$(BUILD)/share/bash/%: $(BUILD)/describe/%
	@mkdir -p $(@D)
	$(call say,write $@)$< bash >$@

$(BUILD)/share/zsh/_%: $(BUILD)/describe/%
	@mkdir -p $(@D)
	$(call say,write $@)$< zsh >$@

# --- The same objects, linked statically ---

# With libarchive come those that its readers of zip, xz, lz4 and bzip2 call.
STATIC_LIBRARIES := sqlite3 jansson utf8proc archive nettle lzma lz4 bz2 zstd z \
                    microhttpd ncursesw tinfo
STATIC_TOOLS := $(TOOL_NAMES:%=$(BUILD)/static/bin/%)
STATIC_EXTENSION := $(BUILD)/static/lib/$(notdir $(EXTENSION))

# With libc too, the tools run on any Linux. They never use dlopen or TLS, so packaging/static
# stands in for what the libraries call as they start, and the rest of GnuTLS is abort.
TLS_CALLS = $(shell nm -u --quiet $$($(CC) -print-file-name=libmicrohttpd.a) | grep -o 'gnutls_.*' | grep -v _global_)
STATIC_FLAGS = -static-pie -s -Wl,--gc-sections,--wrap=dlopen $(patsubst %,-Wl$(comma)--defsym=%=abort,$(sort $(TLS_CALLS)))

$(BUILD)/static/bin/%: $(BUILD)/obj/src/cli/%.o $(call objects,$(wildcard packaging/static/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $(STATIC_FLAGS) $^ $(STATIC_LIBRARIES:%=-l%) -pthread -lm -o $@

# --- The two libraries, for any Linux; see platforms.mk ---

ARCHIVES_OF_EXTENSION = $(foreach name,zstd lz4 jansson gcc,$(shell cc -print-file-name=lib$(name).a))

$(STATIC_EXTENSION): $(patsubst %.c,$(BUILD)/pic/%.o,$(EXTENSION_SOURCES) packaging/portable/stdin.c)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(LIBRARY_CFLAGS) -s $(SHARED_FLAGS) -Wl,-z,defs,--version-script=packaging/portable/exports \
	    $^ $(ARCHIVES_OF_EXTENSION) -pthread -o $@

OLD_GLIBC = $(shell uname -m)-linux-gnu.2.17
MUSL = $(shell uname -m)-linux-musl

portable-libraries: $(BUILD)/headers
	+@$(call make_with_zig,$(OLD_GLIBC),$(BUILD)/cross/glibc) $(patsubst $(BUILD)/%,$(BUILD)/cross/glibc/%,$(AGENT) $(STATIC_EXTENSION))
	+@$(call make_with_zig,$(MUSL),$(BUILD)/cross/musl) $(BUILD)/cross/musl/lib/libhprof.so

# --- Targets ---

install: all ## install into PREFIX (/usr/local), under DESTDIR
	packaging/install install $(BUILD)

uninstall: ## remove what install put there
	packaging/install uninstall $(BUILD)

complete: all
	@test -f $(AGENT) || { echo 'A package needs the agent: run make deps, or set JAVA_HOME.' >&2; exit 1; }

deb: complete ## build a Debian package in build/dist
	SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) packaging/deb $(BUILD) $(VERSION)

dist: ## build a source tarball in build/dist
	@mkdir -p $(DIST)
	git ls-files -z >$(DIST)/files
	$(TAR) --file $(DIST)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,S' --null --files-from $(DIST)/files
	@rm $(DIST)/files && echo $(DIST)/$(RELEASE).tar.gz

dist-bin: private NAME = $(RELEASE)-linux-$(shell uname -m)
dist-bin: private STAGE = $(BUILD)/stage/$(NAME)
dist-bin: complete $(STATIC_TOOLS) portable-libraries ## build a tarball for any Linux in build/dist; needs zig
	@rm -rf $(STAGE) && mkdir -p $(DIST)
	DESTDIR= PREFIX=$(STAGE) packaging/install install $(BUILD)
	cp $(STATIC_TOOLS) $(STAGE)/bin
	cp $(BUILD)/cross/glibc/lib/libhprof.so $(BUILD)/cross/glibc/static/lib/libhprof_sqlite.so $(STAGE)/lib
	install -m 644 $(BUILD)/cross/musl/lib/libhprof.so $(STAGE)/lib/libhprof-musl.so
	CC='$(CC)' packaging/notices $(STAGE)/share/doc/hprof-toolkit/licenses $(STATIC_LIBRARIES) xxhash c
	$(TAR) --file $(DIST)/$(NAME).tar.gz -C $(BUILD)/stage $(NAME)
	@echo $(DIST)/$(NAME).tar.gz

check-install: deb dist-bin ## test installing, the packages, man pages and completions
	tests/e2e/run $(BUILD) install

BARE ?= $(BUILD)/bare
check-bare: ## test the README's commands and the packages in bare Debian systems; needs root
	tests/bare/run '$(BARE)'
