#include "agent/jvm/hotspot.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "agent/host/host.h"

void *hotspot_symbol(const char *name) {
    Dl_info library;
    void *jvm =
        dladdr(*agent.vm, &library) ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = jvm ? dlsym(jvm, name) : NULL;
    if (jvm)
        dlclose(jvm);
    return symbol;
}

static uint64_t table_number(const char *table, const char *suffix) {
    char name[96];
    snprintf(name, sizeof name, "gHotSpotVM%sEntry%s", table, suffix);
    const uint64_t *value = hotspot_symbol(name);
    return value ? *value : 0;
}

static const char *pointer_at(const char *address) {
    const char *pointer;
    memcpy(&pointer, (const void *)address, sizeof pointer);
    return pointer;
}

/* The address of one column of the entry for a type, or for its field unless that is NULL. */
static const char *look_up(const char *type, const char *field, const char *column) {
    const char *table = field ? "Struct" : "Type";
    const char *const *entries = hotspot_symbol(field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    uint64_t stride = table_number(table, "ArrayStride"),
             type_at = table_number(table, "TypeNameOffset");
    uint64_t field_at = table_number(table, "FieldNameOffset");
    for (const char *entry = entries && stride ? *entries : NULL;
         entry && pointer_at(entry + type_at); entry += stride)
        if (strcmp(pointer_at(entry + type_at), type) == 0 &&
            (!field || strcmp(pointer_at(entry + field_at), field) == 0))
            return entry + table_number(table, column);
    return NULL;
}

static int64_t number_at(const char *column) {
    int64_t number = -1;
    if (column)
        memcpy(&number, column, sizeof number);
    return number;
}

int64_t hotspot_offset(const char *type, const char *field) {
    return number_at(look_up(type, field, "OffsetOffset"));
}

int64_t hotspot_size(const char *type) {
    return number_at(look_up(type, NULL, "SizeOffset"));
}

const void *hotspot_static(const char *type, const char *field) {
    const char *column = look_up(type, field, "AddressOffset");
    return column ? pointer_at(column) : NULL;
}

/* The address of one field in the JVM's record of a flag. */
static const char *flag_field(const char *name, const char *field) {
    const char *type = hotspot_size("JVMFlag") > 0 ? "JVMFlag" : "Flag";
    const char *flags = hotspot_static(type, "flags");
    int64_t size = hotspot_size(type), name_at = hotspot_offset(type, "_name");
    int64_t field_at = hotspot_offset(type, field);
    if (!flags || size <= 0 || name_at < 0 || field_at < 0)
        return NULL;
    for (const char *flag = pointer_at(flags); pointer_at(flag + name_at); flag += size)
        if (strcmp(pointer_at(flag + name_at), name) == 0)
            return flag + field_at;
    return NULL;
}

void *hotspot_flag(const char *name) {
    const char *value = flag_field(name, "_addr");
    return value ? (void *)pointer_at(value) : NULL;
}

bool hotspot_flag_is_default(const char *name) {
    enum { ORIGIN_MASK = 15 };
    const char *bits = flag_field(name, "_flags");
    int origin = ORIGIN_MASK;
    if (bits)
        memcpy(&origin, bits, sizeof origin);
    return !(origin & ORIGIN_MASK);
}

bool hotspot_flag_is_on(const char *name) {
    const bool *value = hotspot_flag(name);
    return value && *value;
}

/* The thread may end meanwhile. */
int hotspot_thread_id(JNIEnv *env, jthread thread) {
    static jfieldID address_field;
    static int64_t os_thread_at, id_at;
    if (!address_field) {
        os_thread_at = hotspot_offset("JavaThread", "_osthread");
        os_thread_at = os_thread_at < 0 ? hotspot_offset("Thread", "_osthread") : os_thread_at;
        id_at = hotspot_offset("OSThread", "_thread_id");
        jclass cls = JNI(FindClass, "java/lang/Thread");
        address_field = cls ? JNI(GetFieldID, cls, "eetop", "J") : NULL;
        java_succeeded(env, &(struct error){0});
        JNI(DeleteLocalRef, cls);
    }
    if (!address_field || os_thread_at < 0 || id_at < 0)
        return 0;
    jlong address = JNI(GetLongField, thread, address_field);
    uint64_t os_thread = 0;
    int id = 0;
    bool ok = address &&
              host_read_memory((uint64_t)(address + os_thread_at), &os_thread, sizeof os_thread) &&
              host_read_memory(os_thread + (uint64_t)id_at, &id, sizeof id);
    return ok && JNI(GetLongField, thread, address_field) == address && host_thread_exists(id) ? id
                                                                                               : 0;
}
