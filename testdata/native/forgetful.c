/* An agent that takes a field or a flag out of HotSpot's tables, as a later release might. Its option
 * is the name. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <string.h>

#define NUMBER(name) (*(uint64_t *)dlsym(RTLD_DEFAULT, "gHotSpotVM" name))
#define AT(type, address) (*(type *)(address))

/* The entry for JVMFlag, or for its field. */
static uint64_t find(uint64_t entry, uint64_t stride, uint64_t type_at, const char *field) {
    while (strcmp(AT(char *, entry + type_at), "JVMFlag") != 0 ||
           (field && strcmp(AT(char *, entry + NUMBER("StructEntryFieldNameOffset")), field) != 0))
        entry += stride;
    return entry;
}

#define FIELD(name) \
    find(NUMBER("Structs"), NUMBER("StructEntryArrayStride"), NUMBER("StructEntryTypeNameOffset"), name)

static void forget_flag(const char *unwanted) {
    uint64_t type = find(NUMBER("Types"), NUMBER("TypeEntryArrayStride"), NUMBER("TypeEntryTypeNameOffset"), NULL);
    uint64_t name = AT(uint64_t, AT(uint64_t, FIELD("flags") + NUMBER("StructEntryAddressOffset"))) +
                    AT(uint64_t, FIELD("_name") + NUMBER("StructEntryOffsetOffset"));
    while (strcmp(AT(char *, name), unwanted) != 0)
        name += AT(uint64_t, type + NUMBER("TypeEntrySizeOffset"));
    AT(char *, name) = "Forgotten";
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *unwanted, void *reserved) {
    if (unwanted[0] != '_')
        forget_flag(unwanted);
    char *entry = *(char **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    uint64_t stride = *(uint64_t *)dlsym(RTLD_DEFAULT, "gHotSpotVMStructEntryArrayStride");
    uint64_t name_at = *(uint64_t *)dlsym(RTLD_DEFAULT, "gHotSpotVMStructEntryFieldNameOffset");
    for (const char **name; *(name = (const char **)(entry + name_at)); entry += stride)
        if (strcmp(*name, unwanted) == 0)
            *name = "_forgotten";
    return JNI_OK;
}
