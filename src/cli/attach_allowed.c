#include "cli/attach_allowed.h"

#include <string.h>

#include "cli/process.h"
#include "cli/small_file.h"

enum { MAX_NESTING = 3 };

enum answer { UNKNOWN, ALLOWED, DISABLED };

/* In this machine's byte order; 0 beyond the end. */
static size_t number_at(const char *bytes, size_t size, size_t at) {
    uint32_t number = 0;
    if (at + sizeof number <= size)
        memcpy(&number, bytes + at, sizeof number);
    return number;
}

/* The JVM's counters for jps and jstat are a chain of entries. The first character of one of them
 * says whether it can be attached to, wherever the flag came from. */
static enum answer ask_counters(const struct target *target) {
    enum { FIRST_ENTRY = 24, ENTRY_NAME = 4, ENTRY_VALUE = 16 }; /* where these offsets are kept */
    size_t size = 0;
    AUTO_FREE char *bytes =
        target->counters[0] ? read_small_file(target->temp_folder, target->counters, &size) : NULL;
    if (!bytes || memcmp(bytes, "\xCA\xFE\xC0\xC0", 4) != 0)
        return UNKNOWN;
    for (size_t at = number_at(bytes, size, FIRST_ENTRY), length;
         (length = number_at(bytes, size, at)); at += length) {
        size_t name = at + number_at(bytes, size, at + ENTRY_NAME),
               value = at + number_at(bytes, size, at + ENTRY_VALUE);
        if (name < size && value < size && strcmp(bytes + name, "sun.rt.jvmCapabilities") == 0)
            return bytes[value] == '1' ? ALLOWED : bytes[value] == '0' ? DISABLED : UNKNOWN;
    }
    return UNKNOWN;
}

static const char *after(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

/* The file of further flags that a word names, or NULL. */
static const char *file_named_by(const char *word) {
    static const char *const prefixes[] = {"@", "-XX:VMOptionsFile=", "-XX:Flags="};
    const char *file = NULL;
    for (size_t i = 0; i < COUNT_OF(prefixes) && !file; i++)
        file = after(word, prefixes[i]);
    return file;
}

static void read_flag_file(int pid, const char *path, int depth, enum answer *answer);

/* The last flag counts. A file for -XX:Flags has them without the -XX:. */
static void read_flags(int pid, char *text, int depth, enum answer *answer) {
    for (char *word; (word = strsep(&text, " \t\r\n\"'")) && word[0] != '#';) {
        const char *flag = after(word, "-XX:") ? after(word, "-XX:") : word;
        const char *file = file_named_by(word);
        char path[PATH_MAX];
        if (flag[0] && strcmp(flag + 1, "DisableAttachMechanism") == 0)
            *answer = flag[0] == '+' ? DISABLED : ALLOWED;
        if (file && depth < MAX_NESTING) {
            process_find_file(pid, file, path);
            read_flag_file(pid, path, depth + 1, answer);
        }
    }
}

/* They end in a line feed or a NUL. */
static void read_lines(int pid, char *bytes, size_t size, int depth, enum answer *answer) {
    for (size_t at = 0, length; bytes && at < size; at += length + 1) {
        length = strcspn(bytes + at, "\n");
        bytes[at + length] = '\0';
        read_flags(pid, bytes + at, depth, answer);
    }
}

static void read_flag_file(int pid, const char *path, int depth, enum answer *answer) {
    size_t size;
    AUTO_FREE char *bytes = read_small_file(AT_FDCWD, path, &size);
    read_lines(pid, bytes, size, depth, answer);
}

static void read_variable(int pid, const char *name_and_equals, enum answer *answer) {
    size_t size;
    AUTO_FREE char *bytes = process_read_words(pid, PROCESS_ENVIRONMENT, &size);
    for (size_t at = 0, length; bytes && at < size; at += length + 1) {
        length = strlen(bytes + at);
        if (after(bytes + at, name_and_equals))
            read_flags(pid, bytes + at + strlen(name_and_equals), 0, answer);
    }
}

/* For a JVM that publishes no counters. This is the order in which it takes its flags. */
static enum answer ask_flags(int pid) {
    enum answer answer = UNKNOWN;
    size_t size;
    AUTO_FREE char *arguments = process_read_words(pid, PROCESS_ARGUMENTS, &size);
    read_variable(pid, "JAVA_TOOL_OPTIONS=", &answer);
    read_variable(pid, "JDK_JAVA_OPTIONS=", &answer);
    read_lines(pid, arguments, size, 0, &answer);
    read_variable(pid, "_JAVA_OPTIONS=", &answer);
    return answer;
}

bool attach_is_allowed(const struct target *target) {
    enum answer answer = ask_counters(target);
    return (answer == UNKNOWN ? ask_flags(target->pid) : answer) != DISABLED;
}
