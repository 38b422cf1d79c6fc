/* Loads the agent of its -agentpath as a JVM would, and then has no JVMTI to offer it. */
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <string.h>

static jint get_env(JavaVM *vm, void **env, jint version) {
    return JNI_EVERSION;
}

int main(int argc, char **argv) {
    char *path = strchr(argv[1], ':') + 1, *options = strchr(path, '=');
    *options++ = '\0';
    void *agent = dlopen(path, RTLD_NOW);
    if (!agent) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    struct JNIInvokeInterface_ functions = {.GetEnv = get_env};
    JavaVM vm = &functions;
    jint (*on_load)(JavaVM *, char *, void *) = dlsym(agent, "Agent_OnLoad");
    on_load(&vm, options, NULL);
    printf("loaded %s\n", path);
    return 0;
}
