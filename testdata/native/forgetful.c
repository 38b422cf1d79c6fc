/* An agent that takes a field out of HotSpot's tables, as a later release might. Its option is the
 * field's name. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *unwanted, void *reserved) {
    char *entry = *(char **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    uint64_t stride = *(uint64_t *)dlsym(RTLD_DEFAULT, "gHotSpotVMStructEntryArrayStride");
    uint64_t name_at = *(uint64_t *)dlsym(RTLD_DEFAULT, "gHotSpotVMStructEntryFieldNameOffset");
    for (const char **name; *(name = (const char **)(entry + name_at)); entry += stride)
        if (strcmp(*name, unwanted) == 0)
            *name = "_forgotten";
    return JNI_OK;
}
