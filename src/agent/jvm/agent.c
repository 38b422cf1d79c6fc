#include "agent/jvm/agent.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct agent agent = {.lock = PTHREAD_MUTEX_INITIALIZER};

static pthread_mutex_t say_lock = PTHREAD_MUTEX_INITIALIZER;
static int reply_fd = -1;

bool agent_enter(void) {
    pthread_mutex_lock(&agent.lock);
    if (agent.is_recording)
        return true;
    pthread_mutex_unlock(&agent.lock);
    return false;
}

void agent_leave(void) {
    pthread_mutex_unlock(&agent.lock);
}

void agent_say(const char *format, ...) {
    char message[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    pthread_mutex_lock(&say_lock);
    dprintf(reply_fd < 0 ? STDERR_FILENO : reply_fd, "%s%s\n", reply_fd < 0 ? "hprof: " : "",
            message);
    pthread_mutex_unlock(&say_lock);
}

void agent_reply_to(const char *path) {
    pthread_mutex_lock(&say_lock);
    if (reply_fd >= 0)
        close(reply_fd);
    reply_fd = path ? open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    pthread_mutex_unlock(&say_lock);
}

bool agent_listen(jvmtiEvent event, bool on) {
    return JVMTI(SetEventNotificationMode, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

int java_release(void) {
    jint version = 0;
    (void)JVMTI(GetVersionNumber, &version);
    return (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
}

void jvmti_free_pointer(void *address) {
    (void)JVMTI(Deallocate, *(unsigned char **)address);
}

static void record_exception(JNIEnv *env, jthrowable thrown, struct error *err) {
    jclass cls = JNI(GetObjectClass, thrown);
    AUTO_JVMTI char *name = java_class_name(cls);
    bool is_memory = name && strstr(name, "OutOfMemoryError");
    jmethodID get = is_memory ? NULL : JNI(GetMethodID, cls, "getMessage", "()Ljava/lang/String;");
    jstring message = get ? JNI(CallObjectMethod, thrown, get) : NULL;
    if ((*env)->ExceptionCheck(env))
        (*env)->ExceptionClear(env);
    const char *text = message ? JNI(GetStringUTFChars, message, NULL) : NULL;
    error_record(err, is_memory ? ERROR_RESOURCES : ERROR_INPUT, "%s%s%s",
                 name ? name : "an exception", text ? ": " : "", text ? text : "");
    if (text)
        JNI(ReleaseStringUTFChars, message, text);
    JNI(DeleteLocalRef, message);
    JNI(DeleteLocalRef, cls);
}

bool java_succeeded(JNIEnv *env, struct error *err) {
    if (!(*env)->ExceptionCheck(env))
        return true;
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    record_exception(env, thrown, err);
    JNI(DeleteLocalRef, thrown);
    return false;
}

jint java_all_threads(JNIEnv *env, jthread **threads) {
    jint count = 0;
    if (JVMTI(GetAllThreads, &count, threads) && JNI(EnsureLocalCapacity, count + 32) != JNI_OK)
        (*env)->ExceptionClear(env);
    return count;
}

char *java_class_name(jclass cls) {
    char *name = NULL;
    if (!JVMTI(GetClassSignature, cls, &name, NULL))
        return NULL;
    if (name[0] == 'L') {
        size_t length = strlen(name) - 2;
        memmove(name, name + 1, length);
        name[length] = '\0';
    }
    char *hidden = strstr(name, ".0x"); /* the dumper's spelling */
    if (hidden)
        *hidden = '+';
    return name;
}

double agent_random(void) {
    static uint64_t state = 0x9E3779B97F4A7C15u;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) / (double)((uint64_t)1 << 53);
}
