# `make` builds the tools into build/bin. `make help` lists the other targets.

ifeq ($(filter undefine,$(.FEATURES)),)
include BSDmakefile
else # GNU Make 4, to the end

BUILD ?= build
CFLAGS ?= -O2 -g
CORPUS ?= ../shared/corpus
PACKAGES := sqlite3 jansson libzstd liblz4 zlib libisal libarchive libutf8proc
# Only hprof-serve and hprof-browse call these.
FACE_PACKAGES := libmicrohttpd ncursesw
# These are compiled in from their headers, and not linked.
HEADER_PACKAGES := libxxhash

# What the compiler builds for. A source named for another system or CPU is left out.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -sm | tr A-Z a-z)
SYSTEM := $(if $(findstring darwin,$(MACHINE))$(findstring macos,$(MACHINE)),macos,$(if $(findstring freebsd,$(MACHINE)),freebsd,linux))
IS_ARM := $(findstring aarch64,$(MACHINE))$(findstring arm64,$(MACHINE))
NOT_FOR_linux := %_macos.c %_freebsd.c %_bsd.c
NOT_FOR_freebsd := %_linux.c %_macos.c
NOT_FOR_macos := %_linux.c %_freebsd.c $(filter-out %/demangle.c %_macos.c,$(wildcard src/agent/native/*.c))
sources = $(filter-out $(NOT_FOR_$(SYSTEM)) src/agent/walk/$(if $(IS_ARM),x86_64,aarch64)%,$(wildcard $(1)))

# A short line for each file. V=1 shows the commands, and -s nothing.
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $(1)';))
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

# `make deps check` has to install before it compiles, even under -j.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
            -Wno-missing-field-initializers
# Counting bits is the inner step of every id lookup. Every x86-64 CPU since 2008 can. Those of
# them that cannot prefetch for writing ignore that instruction.
ARCH_FLAGS := $(if $(findstring x86_64,$(MACHINE))$(findstring amd64,$(MACHINE)),-mpopcnt -mprfchw)
# Homebrew keeps these three off the search path, since macOS has older ones.
ifeq ($(SYSTEM),macos)
PKG_CONFIG ?= pkg-config $(foreach name,sqlite libarchive ncurses,--with-path=/opt/homebrew/opt/$(name)/lib/pkgconfig \
                                                               --with-path=/usr/local/opt/$(name)/lib/pkgconfig)
endif
# These use `=`, so that pkg-config runs only after `deps` has installed it.
PKG_CONFIG ?= pkg-config
PACKAGE_FLAGS = $(patsubst -I%,-isystem %,$(filter-out -D_XOPEN_SOURCE%,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) $(HEADER_PACKAGES))))
COMPILE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -pthread $(ARCH_FLAGS) \
                $(WARNINGS) $(PACKAGE_FLAGS) $(CPPFLAGS)
# A tool depends only on the libraries that it calls, and a library keeps only the code that it needs.
# The agent is never unloaded, because its signal handler has to stay.
ifeq ($(SYSTEM),macos)
AS_NEEDED := -Wl,-dead_strip_dylibs
SHARED_FLAGS := -dynamiclib -Wl,-dead_strip
else
AS_NEEDED := -Wl,--as-needed
SHARED_FLAGS := -shared -Wl,--gc-sections
AGENT_FLAGS := -Wl,-z,nodelete,-z,now $(if $(filter linux,$(SYSTEM)),-ldl -lrt)
endif
LIBS = -pthread $(AS_NEEDED) $(shell $(PKG_CONFIG) --libs $(PACKAGES) $(FACE_PACKAGES)) $(LDLIBS) -lm
EXTENSION_LIBS = $(shell $(PKG_CONFIG) --libs libzstd liblz4 jansson)

TOOL_SOURCES := $(wildcard src/cli/hprof-*.c)
# The parts of the agent that know no JVM are in the core too, where tests can reach them.
CORE_SOURCES := $(filter-out $(TOOL_SOURCES) src/agent/jvm/% src/agent/probes/% src/agent/walk/% src/sql/loadable/%,$(call sources,src/*/*.c src/*/*/*.c))
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
TEST_SOURCES := $(filter-out $(FUZZ_SOURCES) tests/drivers/%,$(call sources,tests/*.c tests/*/*.c))
# The two shared libraries write to no terminal, so they do without utf8proc.
LIBRARY_BASE := $(filter-out src/base/terminal.c,$(call sources,src/base/*.c))
AGENT_SOURCES := $(call sources,src/agent/*/*.c src/format/*.c) $(LIBRARY_BASE)
EXTENSION_SOURCES := $(wildcard $(patsubst %,src/%/*.c,sql/loadable sql objects knowledge store format)) $(LIBRARY_BASE)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

TOOLS := $(patsubst src/cli/%.c,$(BUILD)/bin/%,$(TOOL_SOURCES))
CORE := $(BUILD)/obj/core.a
EXTENSION := $(BUILD)/lib/libhprof_sqlite.so
AGENT := $(BUILD)/lib/libhprof.so
# Any JDK's headers will do, and the tools build without one.
JDK = $(or $(JAVA_HOME),$(FOUND_JDK),$(eval FOUND_JDK := $(shell scripts/find-java-home))$(FOUND_JDK))
JDK_FLAGS = -isystem '$(JDK)/include' $(foreach name,linux darwin freebsd,-isystem '$(JDK)/include/$(name)')
UNIT_TESTS := $(BUILD)/tests/unit
REWRITE_DRIVER := $(BUILD)/tests/rewrite

.PHONY: test-programs all agent help deps demo check check-threads check-corpus check-release check-jvms check-browser check-fleet \
        check-libraries check-mcp check-sqlite check-walkthrough \
        check-netty check-collections fuzz fuzzers check-layers lint lint-c lint-js format format-js bench clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS) $(EXTENSION) agent ## build the tools, the SQLite extension, the agent and the man pages

agent:
	@if [ -f '$(JDK)/include/jvmti.h' ]; then $(MAKE) --no-print-directory $(AGENT); \
	else echo 'No JDK was found, so the agent is not built.' >&2; fi

help: ## list the targets
	@awk -F ':.*## ' 'NF == 2 { printf "  make %-14s %s\n", $$1, $$2 }' Makefile packaging/*.mk

deps: ## install what is missing to build and test
	@scripts/install-deps

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(call say,compile $<)$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/src/explore/%.o $(BUILD)/layers/src/explore/%.o: private PACKAGES += $(FACE_PACKAGES)

# A sanitizer's runtime cannot be loaded into another program; that of UBSan alone can.
LIBRARY_CFLAGS = $(subst address$(comma),,$(CFLAGS)) -fPIC -fvisibility=hidden -ffunction-sections
comma := ,

$(BUILD)/pic/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(call say,compile $<)$(CC) $(COMPILE_FLAGS) $(JDK_FLAGS) $(LIBRARY_CFLAGS) -DLOADABLE_EXTENSION -MMD -MP -c $< -o $@

$(AGENT): $(patsubst %.c,$(BUILD)/pic/%.o,$(AGENT_SOURCES))
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(LIBRARY_CFLAGS) $(LDFLAGS) $(SHARED_FLAGS) $^ -pthread $(AGENT_FLAGS) -o $@

$(EXTENSION): $(patsubst %.c,$(BUILD)/pic/%.o,$(EXTENSION_SOURCES))
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(LIBRARY_CFLAGS) $(LDFLAGS) $(SHARED_FLAGS) $^ -pthread $(EXTENSION_LIBS) -o $@

# Files that EMBED_TEXT includes.
$(BUILD)/obj/src/store/database.o $(BUILD)/pic/src/store/database.o: src/store/schema.sql
$(BUILD)/obj/src/sql/vtab.o $(BUILD)/pic/src/sql/vtab.o: src/sql/virtual.sql
$(BUILD)/obj/src/knowledge/knowledge.o $(BUILD)/pic/src/knowledge/knowledge.o: $(wildcard src/knowledge/rules/*)
$(call objects,src/report/html/page.c src/explore/web/assets.c): $(wildcard src/report/html/*.css src/report/html/script/*.js)
$(call objects,src/explore/web/assets.c): $(wildcard src/explore/web/page/*.* src/explore/web/page/*/*)

$(CORE): $(call objects,$(CORE_SOURCES))
	@rm -f $@
	$(call say,pack $@)$(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/src/cli/%.o $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $(TOOL_LDFLAGS) $^ $(LIBS) -o $@

$(call objects,$(TEST_SOURCES) $(FUZZ_SOURCES)) $(UNIT_TESTS) $(BUILD)/tests/seeds: private PACKAGES += check
$(call objects,$(TEST_SOURCES) $(FUZZ_SOURCES)): private WARNINGS := -Wall -Wextra -Wno-missing-field-initializers -Itests
$(UNIT_TESTS): $(call objects,$(TEST_SOURCES)) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/seeds: $(call objects,tests/fuzz/seeds.c $(wildcard tests/dump*.c) tests/samples.c \
                                     tests/query.c tests/test.c tests/exercise_web.c) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(REWRITE_DRIVER): $(call objects,tests/drivers/rewrite.c) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) $^ -pthread -o $@

$(BUILD)/tests/fuzz-%: $(call objects,tests/fuzz/%.c tests/exercise.c tests/exercise_web.c) $(CORE)
	@mkdir -p $(@D)
	$(call say,link $@)$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@

fuzzers: $(addprefix $(BUILD)/tests/,seeds fuzz-dump fuzz-mapping fuzz-classfile fuzz-mcp fuzz-web) \
         $(BUILD)/bin/hprof-import

demo: ## build, dump a Java program, and show what fills its heap
	@$(MAKE) --no-print-directory $(PARALLEL) all
	@JAVA_HOME='$(JDK)' scripts/demo $(BUILD)

SUITES ?= cli jvm agent

test-programs: all $(UNIT_TESTS) $(REWRITE_DRIVER)

check: test-programs ## run the tests; needs one JDK
	$(UNIT_TESTS)
	JAVA_HOME='$(JDK)' tests/e2e/run $(BUILD) $(SUITES)

# The suites whose code runs on several threads.
THREAD_SUITES := base/pool base/stages report/workspace heap/dominators heap/invert heap/large parse/gzip explore/web

check-threads: ## run workspaces and the import's pool under ThreadSanitizer
	$(MAKE) --no-print-directory $(BUILD)/threads/tests/unit BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread'
	for suite in $(THREAD_SUITES); do \
	    CK_RUN_SUITE=$$suite TSAN_OPTIONS=halt_on_error=1 setarch -R $(BUILD)/threads/tests/unit || exit 1; done

check-sqlite: test-programs ## run the tests of `make check` on the oldest SQLite; needs micromamba
	old=$$(scripts/find-sqlite 3.34.0) && export PATH=$$old/bin:$$PATH LD_LIBRARY_PATH=$$old/lib && \
	    $(UNIT_TESTS) && tests/e2e/run $(BUILD) $(SUITES)

check-corpus: all $(UNIT_TESTS) ## compare with the known answers in CORPUS
	$(UNIT_TESTS) $(CORPUS)

BASELINE_COMMIT := aca315a70a199231a50c5fa022ac26424d57b933
BASELINE ?= $(BUILD)/release-1.0.0
BASELINE_CFLAGS ?= -O1

# The release is built once, and with none of this build's flags.
$(BASELINE)/built:
	@git cat-file -e $(BASELINE_COMMIT) 2>/dev/null || { echo 'Release 1.0.0 is commit' \
	    '$(BASELINE_COMMIT), which is not here. Use a clone with its whole history.' >&2; exit 1; }
	rm -rf $(@D)/source && mkdir -p $(@D)/source
	git archive $(BASELINE_COMMIT) | tar -x -C $(@D)/source
	$(MAKE) -C $(@D)/source complete BUILD=.. CFLAGS=$(BASELINE_CFLAGS) LDFLAGS= TOOL_LDFLAGS=
	rm -rf $(@D)/source $(@D)/obj $(@D)/pic && touch $@

check-release: all $(BASELINE)/built ## compare names and figures with release 1.0.0; needs CORPUS
	BASELINE=$(abspath $(BASELINE)) CORPUS=$(abspath $(CORPUS)) tests/e2e/run $(BUILD) release

RELEASES ?= 8 17 25
EACH_JDK_SUITES = $(basename $(notdir $(shell grep -lx on_each_jdk tests/e2e/jvm*.sh tests/e2e/agent*.sh)))

check-jvms: all $(REWRITE_DRIVER) ## test sizes and the agent on JDK 8 to 25; installs the JDKs
	jdks=$$(scripts/find-jdks $(RELEASES)) && JDKS=$$jdks tests/e2e/run $(BUILD) $(EACH_JDK_SUITES)
	jdks=$$(scripts/find-jdks) && JDKS=$$jdks tests/e2e/run $(BUILD) readers tomcat
	jdks=$$(scripts/find-jdks 11 21) && JDKS=$$jdks ONLY=fresh_dumps tests/e2e/run $(BUILD) jvm_validate
	jdks=$$(scripts/find-jdks 21) && JDKS=$$jdks ONLY='*_since_21' tests/e2e/run $(BUILD) agent jvm_arenas

check-netty: all ## compare --off-heap with the figures of Netty; needs Maven
	jdks=$$(scripts/find-jdks 8 17 25) && JDKS=$$jdks tests/e2e/run $(BUILD) libraries_netty

check-fleet: all ## run the recipe of docs/fleet.md; installs PySpark
	HANG_SECONDS=900 tests/e2e/run $(BUILD) fleet

check-libraries: all ## find the leaks of programs on real libraries, or of CASES; needs Maven
	set -f && tests/libraries/run $(BUILD) $(CASES)

check-collections: all ## decode the collections of Guava, Scala and others; needs Maven
	tests/e2e/run $(BUILD) libraries_collections

check-walkthrough: all ## follow the walkthrough; needs Maven
	tests/e2e/run $(BUILD) libraries_docs

node_modules: package-lock.json
	npm ci --silent --ignore-scripts && touch $@

check-browser: all node_modules ## try the HTML report and the explorer in Chromium and Firefox
	tests/e2e/run $(BUILD) browser

check-mcp: all node_modules ## try hprof-mcp with the official SDK's client; needs npm
	tests/e2e/run $(BUILD) sdk_mcp

FUZZ_TARGETS ?= binary text mapping classfile mcp web
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

fuzz: ## fuzz the parsers and the server, each for FUZZ_SECONDS (600); needs clang
	$(MAKE) --no-print-directory fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)'
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_TARGETS)

ALL_C_FILES = $(wildcard src/*/*.[ch] src/*/*/*.[ch] tests/*.[ch] tests/*/*.[ch] packaging/*/*.[ch])
C_FILES = $(call sources,$(ALL_C_FILES))

JS_FILES = $(wildcard src/report/html/script/*.js src/explore/web/page/*/*.js tests/*/*.mjs *.mjs)

lint: lint-c lint-js ## run all the linters

lint-js: node_modules ## run Prettier, ESLint and tsc; needs npm
	npx prettier --log-level warn --check $(JS_FILES) && npx eslint && npx tsc && npx tsc -p src/explore/web/page

SH_SCRIPTS := scripts/install-deps scripts/find-java-home

# For each function. CI has time for fewer.
ANALYZER_STEPS ?= 225000

# The layer check has objects of its own, so that it can run beside a build. They are not optimised,
# which is quick and keeps every call.
$(BUILD)/layers/%.o: %.c Makefile
	@mkdir -p $(@D)
	@$(CC) $(COMPILE_FLAGS) $(JDK_FLAGS) -w -MMD -MP -c $< -o $@

check-layers: $(patsubst %.c,$(BUILD)/layers/%.o,$(filter src/%.c,$(C_FILES))) ## find wrong includes and circles of calls
	@scripts/check-layers src $^

lint-c: check-layers ## lint the C and the shell scripts, and check the layers
	clang-format --dry-run --Werror $(ALL_C_FILES)
	shellcheck $(SH_SCRIPTS)
	shellcheck -x -s bash .ci/run bench/* $(filter-out $(SH_SCRIPTS),$(wildcard scripts/*)) tests/e2e/*.sh \
	    $(filter-out tests/libraries/run,$(wildcard tests/*/run)) \
	    packaging/deb packaging/install packaging/notices
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(COMPILE_FLAGS) $(JDK_FLAGS) -Itests -w \
	    -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

format: ## format the C sources
	clang-format -i $(ALL_C_FILES)

format-js: node_modules ## format the JavaScript; needs npm
	npx prettier --log-level warn --write $(JS_FILES)

bench: all ## measure the speed and memory targets; takes 40 minutes and 12 GB of disk
	@bench/run $(BUILD)

clean: ## remove everything that was built
	rm -rf $(BUILD)

include packaging/packaging.mk packaging/platforms.mk

-include $(wildcard $(foreach kind,obj pic layers,$(addprefix $(BUILD)/$(kind)/,*/*.d */*/*.d */*/*/*.d)))

endif
