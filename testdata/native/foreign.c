/* The native half of Foreign.java: threads that a library starts by itself. */
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline, noipa))

static JavaVM *vm;
static long budget_us;
static atomic_int disturbances;
static volatile unsigned long sink;

static long cpu_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

KEPT static void hidden_work(long us) {
    for (long end = cpu_us() + us; cpu_us() < end;)
        for (int i = 0; i < 20000; i++)
            sink = sink * 31 + 7;
}

KEPT void exported_work(long us) {
    hidden_work(us);
    sink++;
}

/* Its tables say that its frame is in a register which the agent does not follow. */
KEPT static void astray(long us) {
    __asm__ volatile(".cfi_remember_state; .cfi_def_cfa 12, 0" ::: "memory");
    hidden_work(us);
    __asm__ volatile(".cfi_restore_state" ::: "memory");
}

static void *burn(void *unused) {
    exported_work(budget_us);
    return unused;
}

/* Most of its time is in a call that any signal would interrupt. */
static void *poll_often(void *unused) {
    static struct pollfd nothing[900];
    memset(nothing, -1, sizeof nothing);
    while (cpu_us() < budget_us)
        disturbances += ppoll(nothing, 900, &(struct timespec){0, 1000}, NULL) < 0;
    return unused;
}

static void block_all(sigset_t *all) {
    sigfillset(all);
    pthread_sigmask(SIG_BLOCK, all, NULL);
}

static void *take_signals(void *unused) {
    sigset_t all;
    block_all(&all);
    while (cpu_us() < budget_us) {
        hidden_work(500);
        disturbances += sigtimedwait(&all, NULL, &(struct timespec){0, 2000000}) >= 0;
    }
    return unused;
}

static void *unblock_to_wait(void *unused) {
    sigset_t all, none;
    block_all(&all);
    sigemptyset(&none);
    while (cpu_us() < budget_us) {
        hidden_work(500);
        disturbances += ppoll(NULL, 0, &(struct timespec){0, 2000000}, &none) < 0;
    }
    return unused;
}

static void *take_signals_attached(void *unused) {
    JNIEnv *env;
    sigset_t all;
    block_all(&all);
    (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    take_signals(NULL);
    (*vm)->DetachCurrentThread(vm);
    return unused;
}

/* As a library does that attaches for each callback. */
static void *attach_often(void *unused) {
    JNIEnv *env;
    while (cpu_us() < budget_us) {
        hidden_work(3000);
        (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
        hidden_work(3000);
        (*vm)->DetachCurrentThread(vm);
    }
    return unused;
}

/* The two copies of this library take turns at one address. */
static void *load_and_unload(void *unused) {
    for (int round = 0; cpu_us() < budget_us; round++) {
        void *library = dlopen(round % 2 ? "./libone.so" : "./libtwo.so", RTLD_NOW);
        void (*work)(long) = (void (*)(long))dlsym(library, "exported_work");
        work(round % 64 ? 100 : 60000);
        dlclose(library);
    }
    return unused;
}

static void *burn_briefly(void *unused) {
    hidden_work(2000);
    return unused;
}

static void *start_many(void *unused) {
    pthread_t thread;
    for (long us = 0; us < budget_us; us += 2000)
        if (!pthread_create(&thread, NULL, burn_briefly, NULL))
            pthread_join(thread, NULL);
    return unused;
}

static const struct {
    const char *name;
    void *(*run)(void *);
} jobs[] = {{"burn", burn},
            {"many", start_many},
            {"poll", poll_often},
            {"sigwait", take_signals},
            {"unblock", unblock_to_wait},
            {"attached", take_signals_attached},
            {"callbacks", attach_often},
            {"unload", load_and_unload}};

JNIEXPORT jint JNICALL Java_Foreign_run(JNIEnv *env, jclass cls, jstring job, jint ms) {
    const char *name = (*env)->GetStringUTFChars(env, job, NULL);
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    budget_us = ms * 1000L;
    if (strcmp(name, "here") == 0)
        burn(NULL);
    if (strcmp(name, "astray") == 0)
        astray(budget_us);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(name, jobs[i].name) == 0 && !pthread_create(&thread, NULL, jobs[i].run, NULL))
            pthread_join(thread, NULL);
    (*env)->ReleaseStringUTFChars(env, job, name);
    return disturbances;
}
