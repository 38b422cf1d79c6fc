#include "cli/agent_file.h"

#include <string.h>
#include <unistd.h>

#include "base/os.h"
#include "cli/cli.h"
#include "cli/process.h"
#include "cli/small_file.h"

#define MUSL_LOADER "/ld-musl-"

enum { HEADERS_BYTES = 4096 }; /* an ELF program names its loader within these */

/* Outside Alpine, the loader is a link to a libc.so in a folder of musl's. */
static void note_loader(void *has_musl, const char *path) {
    const char *musl = strstr(path, "musl");
    *(bool *)has_musl |=
        strstr(path, MUSL_LOADER) || (musl && strcmp(strrchr(path, '/'), "/libc.so") == 0);
}

bool process_has_musl(int pid) {
    bool has_musl = false;
    process_list_mapped_files(pid, note_loader, &has_musl);
    return has_musl;
}

/* As the shell would find it. NULL unless it is an ELF file. */
static char *read_program(const char *command, size_t *size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", command);
    for (const char *folder = strchr(command, '/') ? NULL : getenv("PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, length ? "/" : "", command);
        folder = access(path, X_OK) == 0 ? NULL : folder + length + (folder[length] != 0);
    }
    char *bytes = read_small_file(AT_FDCWD, path, size);
    if (bytes && strncmp(bytes, "\177ELF", 4) == 0)
        return bytes;
    free(bytes);
    return NULL;
}

bool java_has_musl(const char *launcher) {
    const char *home = getenv("JAVA_HOME");
    char java[PATH_MAX];
    size_t size = 0;
    snprintf(java, sizeof java, "%s%sjava", home ? home : "", home && home[0] ? "/bin/" : "");
    AUTO_FREE char *program = launcher ? read_program(launcher, &size) : NULL;
    if (!program)
        program = read_program(java, &size);
    return program &&
           memmem(program, min_u64(size, HEADERS_BYTES), MUSL_LOADER, strlen(MUSL_LOADER));
}

/* In lib beside our own bin, or else next to us, for one who copied just the two files. */
static char *find_installed(const char *name, char wanted[PATH_MAX]) {
    AUTO_FREE char *program = os_program_path();
    int length = program ? (int)(strrchr(program, '/') - program) : 1;
    char beside[PATH_MAX];
    snprintf(wanted, PATH_MAX, "%.*s/../lib/%s", length, program ? program : ".", name);
    snprintf(beside, sizeof beside, "%.*s/%s", length, program ? program : ".", name);
    return realpath(access(wanted, F_OK) != 0 ? beside : wanted, NULL);
}

static bool needs_glibc(const char *path) {
    static const char version[] = "GLIBC_2.";
    size_t size;
    AUTO_FREE char *bytes = read_small_file(AT_FDCWD, path, &size);
    return bytes && memmem(bytes, size, version, strlen(version));
}

char *find_agent(bool for_musl) {
    const char *given = getenv("HPROF_AGENT");
    bool is_given = given && given[0];
    char wanted[PATH_MAX];
    char *path = is_given   ? realpath(given, NULL)
                 : for_musl ? find_installed("libhprof-musl.so", wanted)
                            : NULL;
    if (path)
        return path;
    if (is_given || !(path = find_installed("libhprof.so", wanted)))
        cli_usage_error("the agent is not at %s; build it with a JDK, or set HPROF_AGENT",
                        is_given ? given : wanted);
    if (for_musl && needs_glibc(path))
        cli_usage_error(
            "that JVM runs on musl, and %s is for glibc; put the libhprof-musl.so of `make dist-bin` beside it, or set HPROF_AGENT",
            path);
    return path;
}
