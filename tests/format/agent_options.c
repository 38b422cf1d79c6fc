#include "format/agent_options.h"

#include "test.h"

static struct agent_options *parse(const char *text) {
    struct error err = {0};
    struct agent_options *options = NEW_ARRAY(struct agent_options, 1);
    agent_options_parse(text, options, &err);
    REQUIRE_OK(&err);
    return options;
}

TEST(defaults_are_the_documented_ones) {
    const struct agent_options *o = parse(NULL);
    ck_assert(o->command == COMMAND_START && o->heap == (HEAP_DUMP | HEAP_SITES) && !o->cpu);
    ck_assert(o->format == FORMAT_BINARY && o->depth == 512 && o->cutoff_billionths == 0);
    ck_assert(o->interval_ns == 10000000 && o->flush_ns == 5000000000 && o->limit_mb == 16);
    ck_assert(o->lineno && o->doe && o->force && o->verbose && !o->thread && !o->monitor);
    ck_assert_str_eq(o->file, "java.hprof");
    ck_assert_str_eq(o->eventthread, "main");
}

TEST(options_of_the_original_keep_their_meanings) {
    const struct agent_options *o =
        parse("heap=sites,cpu=samples,monitor=y,format=a,net=[::1]:80,depth=4,interval=20,"
              "cutoff=1e-4,lineno=n,thread=y,doe=n,force=n,verbose=n,msa=y");
    ck_assert(o->heap == HEAP_SITES && o->cpu == CPU_SAMPLES && o->format == FORMAT_TEXT);
    ck_assert(o->depth == 4 && o->interval_ns == 20000000 && o->cutoff_billionths == 100000);
    ck_assert(o->monitor && o->thread && !o->lineno && !o->doe && !o->force && !o->verbose);
    ck_assert_str_eq(o->file, "java.hprof.txt");
}

TEST(some_options_change_the_defaults_of_others) {
    ck_assert(!parse("cpu=wall")->heap && !parse("monitor=y")->heap && !parse("oom=y")->heap);
    ck_assert(!parse("dump")->heap && parse("monitor=n")->heap);
    ck_assert_int_eq(parse("file=a.txt")->format, FORMAT_TEXT);
    ck_assert_int_eq(parse("file=a.txt,format=b")->format, FORMAT_BINARY);
    ck_assert_int_eq(parse("doe=n")->flush_ns, 0);
    ck_assert_int_eq(parse("doe=n,flush=.5")->flush_ns, 500000000);
    ck_assert_int_eq(parse("interval=auto")->interval_ns, OPTION_AUTO);
    ck_assert_int_eq(parse("disable=a*")->command, COMMAND_PICK);
}

TEST(exact_modes_have_their_own_defaults) {
    ck_assert(parse("exact=y")->heap == HEAP_SITES && parse("cpu=times")->limit_mb == 64);
    ck_assert_str_eq(parse("cpu=old")->file, "java.prof");
    ck_assert_str_eq(parse("include=a.*,include=b")->include, "a.*|b");
    ck_assert(!agent_options_parse("cpu=old,heap=dump", NEW_ARRAY(struct agent_options, 1),
                                   &(struct error){0}));
}

TEST(times_and_sizes_may_have_units) {
    const struct agent_options *o =
        parse("duration=1.5m,flush=250ms,interval=500us,allocinterval=64k,maxsize=1G");
    ck_assert(o->duration_ns == 90000000000 && o->flush_ns == 250000000);
    ck_assert(o->interval_ns == 500000 && o->sample_bytes == 65536 && o->limit_mb == 1024);
    ck_assert_int_eq(parse("maxsize=32")->limit_mb, 32);
}

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"cpus=samples", "unknown option 'cpus'; the options are cpu, heap,"},
    {"heap=", "heap needs a value: heap=dump|sites|all"},
    {"cpu", "jcmd drops it"},
    {"heap=dump|sites", "heap takes dump|sites|all, not 'dump|sites'"},
    {"thread=yes", "thread takes y|n"},
    {"depth=-1", "from 0 to 65536"},
    {"depth=1.5", "not '1.5'"},
    {"depth=auto", "not 'auto'"},
    {"depth=4e", "not '4e'"},
    {"depth=1e-9223372036854775808", "depth takes"},
    {"depth=4k", "not '4k'"},
    {"duration=5k", "not '5k'"},
    {"duration=s", "not 's'"},
    {"interval=0", "interval takes"},
    {"cutoff=1.1", "from 0 to 1"},
    {"net=host", "HOST:PORT"},
    {"net=:80", "HOST:PORT"},
    {"net=host:65536", "HOST:PORT"},
    {"net=host:1.5", "HOST:PORT"},
};

TEST_EACH(mistakes_are_named, COUNT_OF(mistakes)) {
    struct error err = {0};
    struct agent_options options;
    ck_assert(!agent_options_parse(format("%s,reply=later", mistakes[_i].text), &options, &err));
    ASSERT_CONTAINS(err.message, mistakes[_i].message);
    ck_assert_str_eq(options.reply, "later");
}

TEST(text_that_is_too_long_is_refused) {
    struct error err = {0};
    struct agent_options options;
    ck_assert(!agent_options_parse(format("file=%01024d", 0), &options, &err));
    ck_assert(!agent_expand_path("%p%p", 12345, options.file, 10, &err));
}

TEST(file_names_are_expanded) {
    char path[64];
    const struct agent_options *options = parse("file=a%,%p-%%p-%x-%%,depth=1");
    ck_assert(agent_expand_path(options->file, 42, path, sizeof path, &(struct error){0}));
    ck_assert_str_eq(path, "a,42-%p-%x-%");
    ck_assert_int_eq(options->depth, 1);
}
