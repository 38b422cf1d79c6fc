/* The agent's option string. hprof-record shares the table, for its flags and to check them before
 * a JVM does. */
#pragma once

#include "base/error.h"

enum { OPTION_TEXT_BYTES = 1024 };

enum agent_command { COMMAND_START, COMMAND_DUMP, COMMAND_STOP, COMMAND_HELP, COMMAND_PICK };
/* These follow the order of the option's values, from 1. */
enum { HEAP_DUMP = 1, HEAP_SITES = 2 }; /* "all" is both */
enum { CPU_SAMPLES = 1, CPU_WALL, CPU_TIMES, CPU_OLD };
enum { FORMAT_TEXT = 1, FORMAT_BINARY };
enum { SAMPLER_ASYNC = 1, SAMPLER_JVMTI };
enum { WALKER_HOTSPOT = 1, WALKER_ASYNC };
enum { OPTION_AUTO = -1 };

struct agent_options {
    enum agent_command command;
    int64_t heap, cpu, format, sampler, walker;
    int64_t depth, limit_mb, sample_bytes;
    int64_t interval_ns, cutoff_billionths, flush_ns, duration_ns;
    bool monitor, lineno, thread, doe, force, verbose, oom, processes, recompile, ignored;
    bool exact, probes;
    bool names_output; /* a file or a format was given */
    char file[OPTION_TEXT_BYTES], net[OPTION_TEXT_BYTES], reply[OPTION_TEXT_BYTES];
    char eventthread[OPTION_TEXT_BYTES], threads[OPTION_TEXT_BYTES];
    char stem[OPTION_TEXT_BYTES]; /* of the default file */
    char include[OPTION_TEXT_BYTES], exclude[OPTION_TEXT_BYTES];
    char enable[OPTION_TEXT_BYTES], disable[OPTION_TEXT_BYTES];
};

static inline bool options_sample_cpu(const struct agent_options *options) {
    return options->cpu == CPU_SAMPLES || options->cpu == CPU_WALL;
}

static inline bool options_time_calls(const struct agent_options *options) {
    return options->cpu == CPU_TIMES || options->cpu == CPU_OLD;
}

enum option_kind {
    OPTION_CHOICE,
    OPTION_SWITCH,
    OPTION_NUMBER,
    OPTION_TIME, /* these three are numbers that may have a unit */
    OPTION_SIZE,
    OPTION_MEGABYTES,
    OPTION_TEXT,
    OPTION_LIST, /* text that adds up when its option is repeated, with | in between */
};

struct agent_option {
    const char *name;
    const char *values; /* "a|b" for a choice, else a placeholder */
    const char *help;   /* NULL for one that users need not know */
    size_t offset;
    enum option_kind kind;
    int64_t scale; /* a number is stored times this; 0 for the other kinds */
    double least, most;
};

extern const struct agent_option agent_option_table[];
extern const size_t agent_option_count;

/* Accepts NULL. The error names the wrong option, and lists what is valid. */
bool agent_options_parse(const char *text, struct agent_options *options, struct error *err);
/* Writes `pattern` with %p, %t and %% expanded. */
bool agent_expand_path(const char *pattern, int pid, char *path, size_t size, struct error *err);
