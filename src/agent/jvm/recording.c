#include "agent/jvm/recording.h"

#include <inttypes.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/coverage.h"
#include "agent/jvm/cpu.h"
#include "agent/jvm/monitors.h"
#include "agent/jvm/newer_jvmti.h"
#include "agent/jvm/sites.h"
#include "agent/jvm/system.h"
#include "agent/probes/allocations.h"
#include "agent/probes/instrument.h"
#include "agent/probes/probes.h"
#include "agent/probes/times.h"
#include "base/os.h"

/* Samples get their names soon, before their classes can be unloaded. */
enum { DRAIN_NS = 25000000, SECOND_NS = 1000000000 };
enum { NAMES_PER_SECOND = 250 }; /* of threads, which may have been renamed */

/* A job that recurs. One with no period is never due. */
struct schedule {
    uint64_t period_ns, due_ns;
};

static struct {
    struct output output;
    struct schedule drain, poll, refresh, reading, flush, end;
    bool polls, said_failure;
} recording;

static void plan(struct schedule *schedule, uint64_t period_ns) {
    *schedule = (struct schedule){period_ns, period_ns ? os_now_ns() + period_ns : UINT64_MAX};
}

/* A late turn is not made up for. */
static bool is_due(struct schedule *schedule) {
    uint64_t now = os_now_ns();
    if (now < schedule->due_ns)
        return false;
    schedule->due_ns =
        max_u64(schedule->due_ns + schedule->period_ns, now + schedule->period_ns / 2);
    return true;
}

/* More often at first, so that even a JVM that is killed young leaves most of what it did. */
static void plan_flush(void) {
    uint64_t early_ns = max_u64(SECOND_NS, os_now_ns() - agent.start_ns) / 2;
    plan(&recording.flush, min_u64((uint64_t)agent.options.flush_ns, early_ns));
}

static void start_samplers(JNIEnv *env) {
    const struct agent_options *options = &agent.options;
    struct error err = {0};
    bool wants_timers = options->cpu == CPU_SAMPLES && options->sampler == SAMPLER_ASYNC;
    recording.polls = options_sample_cpu(options) && !(wants_timers && samples_start(env, &err));
    if (error_is_set(&err))
        agent_say("%s, so samples are taken at safepoints", err.message);
    if (recording.polls)
        poll_start();
    if (options_sample_cpu(options) && agent.interval_ns > asked_interval_ns())
        agent_say("samples can be taken only every %g ms here, so that is the interval, and not %g",
                  (double)agent.interval_ns / 1e6, (double)asked_interval_ns() / 1e6);
    coverage_start();
}

static void describe(const char *option_text) {
    struct profile *profile = &agent.profile;
    pthread_mutex_lock(&agent.lock);
    profile_set(profile, "agent_version", TOOLKIT_VERSION);
    profile_set(profile, "reported", "n");
    /* hprof-record puts the name of its reply file first. */
    if (strncmp(option_text, "reply=", 6) == 0 && strchr(option_text, ','))
        option_text = strchr(option_text, ',') + 1;
    profile_set(profile, "agent_options", "%s", option_text);
    if (profile->settings.has_calls)
        profile_set(profile, "cpu", "times");
    if (profile->settings.has_samples) {
        profile_set(profile, "cpu", agent.options.cpu == CPU_WALL ? "wall" : "samples");
        profile_set(profile, "sampler", recording.polls ? "jvmti" : "async");
        profile_set(profile, "asked_interval_ns", "%" PRIu64, asked_interval_ns());
        profile_set(profile, "interval_ns", "%" PRIu64, agent.interval_ns);
    }
    if (profile->settings.has_sites)
        profile_set(profile, "sites", agent.options.exact ? "exact" : "sampled");
    if (profile->settings.has_monitors)
        profile_set(profile, "monitors", "y");
    pthread_mutex_unlock(&agent.lock);
}

/* A part that this JVM lacks costs a warning, and the rest goes on. */
static void start_optional_parts(JNIEnv *env) {
    const struct agent_options *options = &agent.options;
    struct profile_settings *settings = &agent.profile.settings;
    struct error err = {0};
    if (((options->heap & HEAP_DUMP) || options->oom) && !dumper_start(env, &err)) {
        agent_say("%s; going on without", err.message);
        agent.options.heap &= ~HEAP_DUMP;
        agent.options.oom = false;
    }
    if (options->oom && AGENT_NEEDS(can_generate_resource_exhaustion_heap_events))
        agent_listen(JVMTI_EVENT_RESOURCE_EXHAUSTED, true);
    if (settings->has_monitors && !(settings->has_monitors = monitors_start()))
        agent_say("this JVM does not tell of monitors; going on without");
}

/* Up to JDK 17, the first change of a class after an attach discards all compiled code. */
static bool times_parks(void) {
    return agent.profile.settings.has_monitors &&
           (!agent.was_attached || agent.options.recompile || java_release() >= 20);
}

static bool start_probes(JNIEnv *env, bool for_sites, struct error *err) {
    struct probe_kinds kinds = {agent.profile.settings.has_calls, for_sites, agent.options.exact,
                                times_parks()};
    if (!probes_count(kinds)) {
        struct error cause = {0};
        if (kinds.parks && !(probes_define(env, &cause) && instrument_start(env, kinds, &cause)))
            agent_say("%s, so only waits for synchronized are timed", cause.message);
        if (agent.options.include[0] || agent.options.exclude[0])
            agent_say("include= and exclude= apply only to cpu=times and exact=y");
        return true;
    }
    jclass probes = probes_define(env, err);
    if (!probes || (kinds.allocations && !allocations_start(err)))
        return false;
    if (kinds.times)
        times_start(env, probes);
    if (!instrument_start(env, kinds, err))
        return false;
    if (for_sites && agent_enter()) {
        profile_set(&agent.profile, "site_probes", "y");
        agent_leave();
    }
    return true;
}

/* Whether they need probes. */
static bool start_sites(void) {
    bool *has_sites = &agent.profile.settings.has_sites;
    if (!*has_sites || sites_start())
        return false;
    if (!(*has_sites = agent.options.probes) && agent.options.verbose)
        agent_say("on this JVM, allocation sites slow the program down, so they take --heap sites");
    return *has_sites;
}

static bool open_profile(struct error *err) {
    const struct agent_options *options = &agent.options;
    agent.start_ns = os_now_ns();
    agent.profile.settings =
        (struct profile_settings){.start_ms = os_date_ms(),
                                  .limit_bytes = (uint64_t)options->limit_mb * 1000000,
                                  .depth = (uint32_t)options->depth,
                                  .cutoff_billionths = (uint32_t)options->cutoff_billionths,
                                  .is_text = options->format == FORMAT_TEXT,
                                  .is_old = options->cpu == CPU_OLD,
                                  .has_samples = options_sample_cpu(options),
                                  .has_calls = options_time_calls(options),
                                  .is_exact = options->exact || options_time_calls(options),
                                  .has_sites = options->heap & HEAP_SITES,
                                  .has_monitors = options->monitor};
    recording.output = (struct output){.profile = &agent.profile,
                                       .lock = &agent.lock,
                                       .sink.fd = -1,
                                       .keeps_earlier = agent.was_attached};
    return (profile_start(&agent.profile) || error_no_memory(err)) &&
           output_open(&recording.output, options, err);
}

static void set_recording(bool on) {
    pthread_mutex_lock(&agent.lock);
    agent.is_recording = on;
    pthread_mutex_unlock(&agent.lock);
}

bool recording_start(JNIEnv *env, const char *option_text, struct error *err) {
    const struct agent_options *options = &agent.options;
    if (!open_profile(err))
        return false;
    set_recording(true);
    system_start();
    classes_start(env, options_sample_cpu(options));
    start_samplers(env);
    if (!threads_start(env, err))
        return false;
    start_optional_parts(env);
    if (!start_probes(env, start_sites(), err))
        return false;
    describe(option_text);
    system_read();
    agent_listen(JVMTI_EVENT_DATA_DUMP_REQUEST, true);
    plan(&recording.drain, DRAIN_NS);
    if (options_sample_cpu(options) &&
        !recording.polls) /* the slots hold a few samples for each CPU */
        plan(&recording.drain, min_u64(DRAIN_NS, 16 * agent.interval_ns));
    plan(&recording.poll, recording.polls ? agent.interval_ns : 0);
    plan(&recording.refresh, SECOND_NS);
    plan(&recording.reading, SECOND_NS);
    plan_flush();
    plan(&recording.end, (uint64_t)options->duration_ns);
    if (options->flush_ns) /* even a file that is cut short at once says what it is */
        output_flush(&recording.output, &(struct error){0});
    if (options->verbose && recording.output.earlier_name[0])
        agent_say("the file before is now %s", recording.output.earlier_name);
    if (agent.was_attached && options->verbose && options->command == COMMAND_START)
        agent_say("recording to %s", recording.output.name);
    return true;
}

static void refresh(JNIEnv *env, bool is_thorough) {
    samples_drain(env, is_thorough);
    if (is_thorough) /* the system adds up all threads' clocks for it */
        coverage_refresh();
    system_collect_pauses();
    threads_refresh(env, is_thorough ? SIZE_MAX : NAMES_PER_SECOND);
    classes_refresh(env);
    sites_refresh(env, is_thorough);
    allocations_refresh();
    monitors_refresh();
}

static void flush(JNIEnv *env) {
    struct error err = {0};
    samples_drain(env, false);
    coverage_refresh();
    system_collect_pauses();
    times_collect();
    if (agent.options.exact)
        sites_refresh(env, true);
    bool failed = !output_flush(&recording.output, &err);
    if (failed && !recording.said_failure)
        agent_say("%s: %s; %s", recording.output.name, err.message,
                  output_is_lost(&recording.output) ? "the recording ends here"
                                                    : "will keep trying");
    recording.said_failure = failed;
}

uint64_t recording_tick(JNIEnv *env) {
    if (is_due(&recording.drain)) {
        samples_drain(env, false);
        threads_refresh(env, 0);
    }
    if (is_due(&recording.poll)) {
        uint64_t period_ns = poll_threads(env);
        recording.poll.due_ns += period_ns - recording.poll.period_ns;
        recording.poll.period_ns = period_ns;
    }
    if (is_due(&recording.refresh))
        refresh(env, false);
    if (is_due(&recording.reading) && system_read())
        plan(&recording.reading, 2 * recording.reading.period_ns);
    if (is_due(&recording.flush)) {
        flush(env);
        plan_flush();
    }
    if (output_is_lost(&recording.output))
        return 0;
    return min_u64(min_u64(recording.drain.due_ns, recording.poll.due_ns),
                   min_u64(recording.flush.due_ns, recording.end.due_ns));
}

bool recording_is_over(void) {
    return is_due(&recording.end);
}

bool recording_report(JNIEnv *env, bool with_dump, enum dump_cause cause) {
    struct output *output = &recording.output;
    system_read(); /* before the pauses that are our own */
    times_collect();
    /* For estimates, a program that goes on is spared the pause: live is as of its last GC. */
    if (!with_dump && agent.profile.settings.has_sites &&
        (cause == DUMP_AT_EXIT || agent.options.exact))
        collect_garbage();
    refresh(env, true);
    instrument_report();
    pthread_mutex_lock(&agent.lock);
    profile_set(&agent.profile, "reported", "y");
    bool has_no_thread = agent.options.threads[0] && threads_none_was_picked();
    pthread_mutex_unlock(&agent.lock);
    if (has_no_thread)
        agent_say("no thread's whole name matched threads=%s; * stands for any text",
                  agent.options.threads);
    struct error dump_err = {0}, err = {0};
    bool has_dump = with_dump && dumper_report(env, output, cause, &dump_err);
    if (with_dump && !has_dump)
        agent_say("cannot dump the heap to %s: %s", output->name, dump_err.message);
    if (!has_dump && !output_report(output, NULL, &err)) {
        agent_say("%s: %s", output->name, err.message);
        return false;
    }
    if (agent.options.verbose && output->earlier_name[0])
        agent_say("the heap dump before is now %s", output->earlier_name);
    if (agent.options.verbose)
        agent_say("wrote %s%s", output->name,
                  has_dump             ? ", with a heap dump"
                  : output->holds_dump ? ", which still has its heap dump"
                                       : "");
    return has_dump == with_dump;
}

static void give_back_capabilities(void) {
    for (int event = JVMTI_EVENT_THREAD_START; event <= LAST_EVENT; event++)
        agent_listen((jvmtiEvent)event, false);
    jvmtiCapabilities held;
    if (JVMTI(GetCapabilities, &held))
        (void)JVMTI(RelinquishCapabilities, &held);
}

void recording_stop(JNIEnv *env) {
    set_recording(false); /* from here on, no event touches the parts' state */
    times_stop();
    allocations_stop();
    instrument_stop(env);
    threads_stop(env);
    samples_stop();
    sites_stop(env);
    monitors_stop();
    classes_stop(env);
    dumper_stop(env);
    give_back_capabilities();
    output_close(&recording.output);
    profile_free(&agent.profile);
    memset(&recording, 0, sizeof recording);
}
