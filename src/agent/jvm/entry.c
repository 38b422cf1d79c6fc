/* What the JVM calls: the two entry points, and the table of events. */
#include <stdio.h>
#include <string.h>

#include "agent/jvm/classes.h"
#include "agent/jvm/code.h"
#include "agent/jvm/control.h"
#include "agent/jvm/monitors.h"
#include "agent/jvm/newer_jvmti.h"
#include "agent/jvm/sites.h"
#include "agent/jvm/system.h"
#include "agent/jvm/threads.h"
#include "agent/probes/allocations.h"
#include "agent/probes/instrument.h"
#include "agent/probes/probes.h"
#include "agent/probes/times.h"

static struct agent_options launch_options;
static char *launch_text;

static void print_help(void) {
    printf("Usage: java -agentpath:/path/to/libhprof.so=OPTION=VALUE,... ...\n\n"
           "With no cpu, heap, exact, monitor or oom option, heap=all is taken.\n\n");
    for (size_t i = 0; i < agent_option_count; i++) {
        const struct agent_option *option = &agent_option_table[i];
        if (option->help)
            printf("  %s=%-*s %s\n", option->name, 20 - (int)strlen(option->name), option->values,
                   option->help);
    }
    printf("\nExample: -agentpath:libhprof.so=cpu=samples,heap=sites,file=run-%%p.hprof\n");
    fflush(stdout);
}

/* `help` is all that was asked for, so the JVM is told to end before the program starts. */
static void halt(JNIEnv *env) {
    jclass cls = JNI(FindClass, "java/lang/System");
    jmethodID leave = cls ? JNI(GetStaticMethodID, cls, "exit", "(I)V") : NULL;
    if (leave)
        JNI(CallStaticVoidMethod, cls, leave, 0);
    java_succeeded(env, &(struct error){0});
}

static void JNICALL on_init(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread UNUSED) {
    if (launch_options.command == COMMAND_HELP)
        halt(env);
    else if (control_command(env, &launch_options, launch_text, false))
        sites_use_up_buffer(env);
}

static void JNICALL on_death(jvmtiEnv *jvmti UNUSED, JNIEnv *env) {
    threads_on_exit(env);
    control_exit();
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    sites_on_thread_start(env);
    threads_on_start(jvmti, env, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread) {
    times_on_thread_end(env, thread);
    allocations_on_thread_end(env);
    threads_on_end(jvmti, env, thread);
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass cls) {
    classes_on_prepare(jvmti, env, thread, cls);
    probes_on_prepare(env, cls);
}

static void JNICALL on_dump_request(jvmtiEnv *jvmti UNUSED) {
    control_report_soon();
}

static void JNICALL on_exhaustion(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jint flags,
                                  const void *reserved UNUSED, const char *description UNUSED) {
    jthread thread = NULL;
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR) &&
        !(flags & JVMTI_RESOURCE_EXHAUSTED_THREADS) && JVMTI(GetCurrentThread, &thread))
        control_out_of_memory(env, thread);
}

typedef void (*event_fn)(void);
#define ON(event, handler) [(event)-JVMTI_MIN_EVENT_TYPE_VAL] = (event_fn)(handler)

/* jvmtiEventCallbacks as an array, so that it has room for the events that JDK 8 lacks. */
static const event_fn handlers[LAST_EVENT - JVMTI_MIN_EVENT_TYPE_VAL + 1] = {
    ON(JVMTI_EVENT_VM_INIT, on_init),
    ON(JVMTI_EVENT_VM_DEATH, on_death),
    ON(JVMTI_EVENT_THREAD_START, on_thread_start),
    ON(JVMTI_EVENT_THREAD_END, on_thread_end),
    ON(EVENT_VIRTUAL_THREAD_START, threads_on_virtual_start),
    ON(EVENT_VIRTUAL_THREAD_END, on_thread_end),
    ON(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, instrument_on_class_file),
    ON(JVMTI_EVENT_CLASS_LOAD, classes_on_load),
    ON(JVMTI_EVENT_CLASS_PREPARE, on_class_prepare),
    ON(JVMTI_EVENT_COMPILED_METHOD_LOAD, code_on_method),
    ON(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, code_on_stub),
    ON(JVMTI_EVENT_DATA_DUMP_REQUEST, on_dump_request),
    ON(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, monitors_on_wait),
    ON(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, monitors_on_entry),
    ON(JVMTI_EVENT_RESOURCE_EXHAUSTED, on_exhaustion),
    ON(JVMTI_EVENT_GARBAGE_COLLECTION_START, system_on_gc_start),
    ON(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, system_on_gc_finish),
    ON(EVENT_SAMPLED_OBJECT_ALLOC, sites_on_allocation),
};

/* The library stays loaded, so later commands find all this done. */
static bool connect_to_jvm(JavaVM *vm, struct error *err) {
    if (agent.jvmti)
        return true;
    agent.vm = vm;
    return ((*vm)->GetEnv(vm, (void **)&agent.jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
            JVMTI(SetEventCallbacks, (const jvmtiEventCallbacks *)(const void *)handlers,
                  sizeof handlers) &&
            agent_listen(JVMTI_EVENT_VM_DEATH, true)) ||
           error_set(err, ERROR_INPUT, "this JVM has no JVMTI");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved UNUSED) {
    if (launch_text) {
        agent_say("the agent is given twice, and only the first counts");
        return JNI_OK;
    }
    struct error err = {0};
    if (agent_options_parse(text, &launch_options, &err) &&
        launch_options.command != COMMAND_START && launch_options.command != COMMAND_HELP)
        error_record(&err, ERROR_INPUT,
                     "dump, stop, enable and disable are for a JVM that is running");
    if (error_is_set(&err) || !connect_to_jvm(vm, &err) ||
        !(launch_text = allocate_text(&err, "%s", text ? text : ""))) {
        agent_say("%s", err.message);
        return JNI_ERR;
    }
    if (launch_options.command == COMMAND_HELP)
        print_help();
    agent_listen(JVMTI_EVENT_VM_INIT, true);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved UNUSED) {
    struct error err = {0};
    struct agent_options options;
    JNIEnv *env = NULL;
    bool ok = agent_options_parse(text, &options, &err) && connect_to_jvm(vm, &err) &&
              (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK;
    agent_reply_to(options.reply[0] ? options.reply : NULL);
    if (!ok)
        agent_say("%s", err.message);
    else if (options.command == COMMAND_HELP)
        print_help();
    else if ((ok = JNI(PushLocalFrame, 16) == JNI_OK)) {
        ok = control_command(env, &options, text ? text : "", true);
        JNI(PopLocalFrame, NULL);
    }
    agent_reply_to(NULL);
    return ok ? JNI_OK : JNI_ERR;
}
