#include "format/agent_options.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/units.h"

#define AT(field) offsetof(struct agent_options, field)
#define SWITCH(name, help)                                                                         \
    { #name, "y|n", help, AT(name), OPTION_SWITCH }
#define TEXT(name, values, help)                                                                   \
    { #name, values, help, AT(name), OPTION_TEXT }

enum { MILLION = 1000000, BILLION = 1000000000, UNSET = -2 };

// clang-format off
const struct agent_option agent_option_table[] = {
    {"cpu", "samples|wall|times|old", "sample by CPU time or by the clock, or time every call; old writes java.prof", AT(cpu)},
    {"heap", "dump|sites|all", "dump the heap, sample allocations, or both", AT(heap)},
    SWITCH(monitor, "record contended monitors (n)"),
    SWITCH(oom, "dump the heap on OutOfMemoryError (n)"),
    SWITCH(exact, "count every allocation of the included classes (n)"),
    {"include", "CLASSES", "the classes to time or count in, as in com.shop|org.db.* (all outside the JDK)", AT(include), OPTION_LIST},
    {"exclude", "CLASSES", "the classes to leave out of those", AT(exclude), OPTION_LIST},
    SWITCH(processes, "record the machine's process list (n)"),
    TEXT(file, "FILE", "where to write; %p is the pid, %t the time (java.hprof)"),
    TEXT(net, "HOST:PORT", "send to a socket instead"),
    {"format", "a|b", "text or binary (b, unless FILE ends in .txt)", AT(format)},
    SWITCH(force, "overwrite FILE; with n, add the pid to its name (y)"),
    {"flush", "SECONDS", "how often to write; 0 for never (5)", AT(flush_ns), OPTION_TIME, BILLION, 0, 1e6},
    {"duration", "SECONDS", "stop after this long; times and sizes may have units, as in 5m or 64k", AT(duration_ns), OPTION_TIME, BILLION, 0.001, 1e9},
    SWITCH(doe, "write the results at exit (y)"),
    {"maxsize", "MB", "the most that the profile may grow to (16; 64 for exact counts)", AT(limit_mb), OPTION_MEGABYTES, 1, 1, 2000},
    {"interval", "MS|auto", "time between samples (10)", AT(interval_ns), OPTION_TIME, MILLION, 0.1, 1e7},
    {"allocinterval", "BYTES|auto", "allocation between samples (auto)", AT(sample_bytes), OPTION_SIZE, 1, 1, 1e9},
    {"depth", "FRAMES", "the deepest stack to keep (512)", AT(depth), OPTION_NUMBER, 1, 0, 65536},
    {"cutoff", "SHARE", "leave out rows below this share of the total (0)", AT(cutoff_billionths), OPTION_NUMBER, BILLION, 0, 1},
    SWITCH(lineno, "line numbers in stacks (y)"),
    SWITCH(thread, "tell threads apart in stacks (n)"),
    TEXT(threads, "GLOB", "sample only these threads; | parts several"),
    TEXT(eventthread, "GLOB", "the event thread of --states (main)"),
    {"sampler", "async|jvmti", "walk stacks in a signal, or at safepoints (async)", AT(sampler)},
    {"walker", "hotspot|async", "our own stack walker, or AsyncGetCallTrace (hotspot)", AT(walker)},
    SWITCH(recompile, "on attach, make the JIT note exact positions (y)"),
    SWITCH(verbose, "say what was written (y)"),
    {"msa", "y|n", "accepted and ignored: it was for Solaris", AT(ignored), OPTION_SWITCH},
    {"gc_okay", "y|n", NULL, AT(ignored), OPTION_SWITCH},
    SWITCH(probes, NULL),
    TEXT(stem, "FILE", NULL),
    TEXT(enable, "GLOB", NULL),
    TEXT(disable, "GLOB", NULL),
    TEXT(reply, "FILE", NULL),
};
// clang-format on
const size_t agent_option_count = COUNT_OF(agent_option_table);

/* The position of `word` in "a|b|c", from 1; 0 if it is not there. */
static int64_t position_in(const char *values, const char *word) {
    for (int64_t position = 1; *values; position++) {
        size_t length = strcspn(values, "|");
        if (length == strlen(word) && strncmp(values, word, length) == 0)
            return position;
        values += length + (values[length] != '\0');
    }
    return 0;
}

/* Not strtod, whose decimal point is that of whatever locale the JVM has set. Negative if wrong. */
static double parse_decimal(const char *text) {
    double value = 0, unit = 1;
    bool in_fraction = false, has_digit = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        has_digit = true;
        value = value * 10 + (*text - '0');
        unit *= in_fraction ? 10 : 1;
    }
    char *end = (char *)text;
    long exponent = *text == 'e' || *text == 'E' ? strtol(text + 1, &end, 10) : 0;
    if (!has_digit || *end || end == text + 1 || exponent < -30 || exponent > 30)
        return -1;
    for (long i = 0; i < labs(exponent); i++)
        *(exponent > 0 ? &value : &unit) *= 10;
    return value / unit;
}

/* In the option's own unit, which a bare number has. Negative if wrong. */
static double parse_amount(const struct agent_option *option, const char *text) {
    static const struct {
        const char *name;
        double ns;
    } times[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char digits[32];
    size_t length = strspn(text, "0123456789.");
    snprintf(digits, sizeof digits, "%.*s", (int)min_u64(length, sizeof digits), text);
    for (size_t i = 0; option->kind == OPTION_TIME && i < COUNT_OF(times); i++)
        if (strcmp(text + length, times[i].name) == 0 && length < sizeof digits)
            return parse_decimal(digits) * times[i].ns / (double)option->scale;
    uint64_t bytes;
    bool is_size = option->kind == OPTION_SIZE || option->kind == OPTION_MEGABYTES;
    if (is_size && parse_decimal(text) < 0 && units_parse_bytes(text, &bytes))
        return (double)(option->kind == OPTION_SIZE ? bytes : bytes >> 20);
    return parse_decimal(text);
}

static bool set_number(const struct agent_option *option, const char *value, int64_t *number) {
    if (strstr(option->values, "|auto") && strcmp(value, "auto") == 0) {
        *number = OPTION_AUTO;
        return true;
    }
    double decimal = parse_amount(option, value);
    if (!(decimal >= option->least && decimal <= option->most))
        return false;
    *number = (int64_t)(decimal * (double)option->scale + 0.5);
    return option->scale > 1 || (double)*number == decimal;
}

static bool set_text(const struct agent_option *option, const char *value, char *text,
                     struct error *err) {
    size_t used = option->kind == OPTION_LIST ? strlen(text) : 0, room = OPTION_TEXT_BYTES - used;
    return (size_t)snprintf(text + used, room, "%s%s", used ? "|" : "", value) < room ||
           error_set(err, ERROR_INPUT, "%s is longer than %d bytes", option->name,
                     OPTION_TEXT_BYTES - 1);
}

static bool set_value(const struct agent_option *option, const char *value,
                      struct agent_options *options, struct error *err) {
    void *field = (char *)options + option->offset;
    if (option->kind == OPTION_TEXT || option->kind == OPTION_LIST)
        return set_text(option, value, field, err);
    if (option->scale)
        return set_number(option, value, field) ||
               error_set(err, ERROR_INPUT, "%s takes %s, from %.10g to %.10g, not '%s'",
                         option->name, option->values, option->least, option->most, value);
    int64_t position = position_in(option->values, value);
    if (option->kind == OPTION_SWITCH)
        *(bool *)field = position == 1;
    else
        *(int64_t *)field = position;
    return position || error_set(err, ERROR_INPUT, "%s takes %s, not '%s'", option->name,
                                 option->values, value);
}

static bool unknown_option(const char *name, struct error *err) {
    char names[512] = "";
    for (size_t i = 0, used = 0; i < agent_option_count; i++)
        if (agent_option_table[i].help)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s, ",
                                     agent_option_table[i].name);
    return error_set(err, ERROR_INPUT, "unknown option '%.200s'; the options are %shelp", name,
                     names);
}

static bool parse_option(char *text, struct agent_options *options, struct error *err) {
    int64_t command = position_in("start|dump|stop|help", text);
    if (command) {
        options->command = (enum agent_command)(command - 1);
        return true;
    }
    const char *name = strsep(&text, "=");
    for (const struct agent_option *option = agent_option_table;
         option < agent_option_table + agent_option_count; option++) {
        if (strcmp(option->name, name) != 0)
            continue;
        if (text && text[0])
            return set_value(option, text, options, err);
        return error_set(err, ERROR_INPUT, "%s needs a value: %s=%s%s", name, name, option->values,
                         text ? ""
                              : " (jcmd drops it, unless the options are in '\"two quotes\"')");
    }
    return unknown_option(name, err);
}

/* Cuts off the next option, in which "%," stands for a comma. */
static char *next_option(char **rest) {
    char *start = *rest, *in = start, *out = start;
    for (; *in && *in != ','; *out++ = *in++) {
        if (in[0] == '%' && in[1] == ',')
            in++;
        else if (in[0] == '%' && in[1] == '%')
            *out++ = *in++;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return start;
}

static bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static bool is_port(const char *text) {
    double port = text[strspn(text, "0123456789")] ? 0 : parse_decimal(text);
    return port >= 1 && port <= UINT16_MAX;
}

/* java.prof has one table, of methods and their callers, and can only be written whole. */
static bool complete_old(struct agent_options *options, struct error *err) {
    if (options->heap || options->monitor || options->oom || options->format == FORMAT_BINARY)
        return error_set(err, ERROR_INPUT,
                         "cpu=old writes text that holds calls only; cpu=times goes with anything");
    options->format = FORMAT_TEXT;
    options->depth = 2;
    options->thread = false;
    options->flush_ns = 0;
    return true;
}

static const char *file_suffix(const struct agent_options *options) {
    if (options->cpu == CPU_OLD)
        return ".prof";
    return options->format == FORMAT_TEXT ? ".hprof.txt" : ".hprof";
}

static bool complete(struct agent_options *options, struct error *err) {
    if (options->enable[0] || options->disable[0])
        options->command = COMMAND_PICK;
    options->names_output = options->file[0] || options->format;
    if (options->exact)
        options->heap |= HEAP_SITES;
    if (options->command == COMMAND_START && !options->heap && !options->cpu && !options->monitor &&
        !options->oom)
        options->heap = HEAP_DUMP | HEAP_SITES;
    if (options->cpu == CPU_OLD && !complete_old(options, err))
        return false;
    if (!options->limit_mb)
        options->limit_mb = options->exact || options_time_calls(options) ? 64 : 16;
    if (!options->format)
        options->format = ends_with(options->file, ".txt") ? FORMAT_TEXT : FORMAT_BINARY;
    if (options->flush_ns == UNSET)
        options->flush_ns = options->doe ? 5 * (int64_t)BILLION : 0;
    if (!options->file[0])
        snprintf(options->file, sizeof options->file, "%.1000s%s", options->stem,
                 file_suffix(options));
    const char *colon = strrchr(options->net, ':');
    return !options->net[0] || (colon && colon > options->net && is_port(colon + 1)) ||
           error_set(err, ERROR_INPUT, "net takes HOST:PORT, not '%.200s'", options->net);
}

bool agent_options_parse(const char *text, struct agent_options *options, struct error *err) {
    *options = (struct agent_options){.sampler = SAMPLER_ASYNC,
                                      .walker = WALKER_HOTSPOT,
                                      .depth = 512,
                                      .sample_bytes = OPTION_AUTO,
                                      .interval_ns = 10 * MILLION,
                                      .flush_ns = UNSET,
                                      .lineno = true,
                                      .doe = true,
                                      .force = true,
                                      .verbose = true,
                                      .recompile = true,
                                      .probes = true,
                                      .stem = "java",
                                      .eventthread = "main"};
    AUTO_FREE char *copy = allocate_text(err, "%s", text ? text : "");
    for (char *rest = copy; rest;) {
        char *option = next_option(&rest);
        if (option[0])
            parse_option(option, options,
                         err); /* goes on, since the error may have to reach `reply` */
    }
    return !error_is_set(err) && complete(options, err);
}

bool agent_expand_path(const char *pattern, int pid, char *path, size_t size, struct error *err) {
    size_t used = 0;
    for (const char *in = pattern; *in && used < size; in++) {
        char part[32] = {*in};
        time_t now = time(NULL);
        struct tm local;
        if (in[0] == '%' && in[1] == 'p')
            snprintf(part, sizeof part, "%d", pid);
        else if (in[0] == '%' && in[1] == 't' && localtime_r(&now, &local))
            strftime(part, sizeof part, "%Y-%m-%d_%H-%M-%S", &local);
        in += in[0] == '%' && in[1] && strchr("pt%", in[1]);
        used += (size_t)snprintf(path + used, size - used, "%s", part);
    }
    return used < size || error_set(err, ERROR_INPUT, "the file's name is too long");
}
