#include "agent/probes/parameters.h"

#include "agent/rewrite/constants.h"

#define ATTRIBUTE "MethodParameters"

enum { ACC_SYNTHETIC = 0x1000, LOCAL_REFERENCES = 16 };

static jmethodID get_parameters;
static jfieldID name_field, modifiers_field;
static struct map named_classes; /* the hashes of their names */

struct restoration {
    jclass cls;
    jmethodID *ids;
    struct map id_by_key;
    struct class_file file;
    struct constants constants;
    struct buffer methods;
    size_t restored;
};

static uint64_t method_key(struct class_text name, struct class_text descriptor) {
    return hash_add(hash_bytes(name.bytes, name.size),
                    hash_bytes(descriptor.bytes, descriptor.size));
}

static bool find_reflection(JNIEnv *env) {
    if (modifiers_field)
        return true;
    jclass executable = JNI(FindClass, "java/lang/reflect/Executable");
    jclass parameter = executable ? JNI(FindClass, "java/lang/reflect/Parameter") : NULL;
    return parameter &&
           (get_parameters = JNI(GetMethodID, executable, "getParameters0",
                                 "()[Ljava/lang/reflect/Parameter;")) &&
           (name_field = JNI(GetFieldID, parameter, "name", "Ljava/lang/String;")) &&
           (modifiers_field = JNI(GetFieldID, parameter, "modifiers", "I"));
}

/* Only a linked class lists its methods. Asking for its public fields links it, as changing it
 * would, and does not initialize it. */
static bool link_class(JNIEnv *env, jclass cls) {
    jmethodID get = JNI(GetMethodID, JNI(GetObjectClass, cls), "getDeclaredFields0",
                        "(Z)[Ljava/lang/reflect/Field;");
    if (get)
        JNI(CallObjectMethod, cls, get, JNI_TRUE);
    return java_succeeded(env, &(struct error){0});
}

/* NULL if the method has no names, or takes a class that is missing. */
static jobjectArray parameters_of(JNIEnv *env, jclass cls, jmethodID id, jint access) {
    jobject method = JNI(ToReflectedMethod, cls, id, (access & ACC_STATIC) != 0);
    jobjectArray parameters = method ? JNI(CallObjectMethod, method, get_parameters) : NULL;
    bool ok = java_succeeded(env, &(struct error){0});
    JNI(DeleteLocalRef, method);
    return ok ? parameters : NULL;
}

static bool has_arguments(jmethodID id) {
    AUTO_JVMTI char *descriptor = NULL;
    return JVMTI(GetMethodName, id, NULL, &descriptor, NULL) && descriptor[1] != ')';
}

/* A compiler names the parameters of all that the source declares, or of nothing. */
static bool has_names(JNIEnv *env, jclass cls) {
    AUTO_JVMTI jmethodID *ids = NULL;
    jint count = 0, access = 0;
    bool found = false;
    if (!JVMTI(GetClassMethods, cls, &count, &ids) &&
        !(link_class(env, cls) && JVMTI(GetClassMethods, cls, &count, &ids)))
        return false;
    for (jint i = 0; i < count; i++) {
        if (!has_arguments(ids[i]) || !JVMTI(GetMethodModifiers, ids[i], &access))
            continue;
        jobject parameters = parameters_of(env, cls, ids[i], access);
        found |= parameters != NULL;
        JNI(DeleteLocalRef, parameters);
        if (!found && !(access & ACC_SYNTHETIC))
            break;
    }
    return found;
}

void parameters_prepare(JNIEnv *env, jclass cls, const char *name) {
    jobject loader = NULL;
    if (java_release() < 21 && JNI(PushLocalFrame, LOCAL_REFERENCES) == JNI_OK) {
        if (JVMTI(GetClassLoader, cls, &loader) && loader && find_reflection(env) &&
            has_names(env, cls))
            map_put(&named_classes, hash_bytes(name, strlen(name)), 0, &(struct error){0});
        JNI(PopLocalFrame, NULL);
    }
    java_succeeded(env, &(struct error){0});
}

void parameters_forget(void) {
    map_free(&named_classes);
}

static bool list_methods(struct restoration *work) {
    jint count = 0;
    bool ok = JVMTI(GetClassMethods, work->cls, &count, &work->ids);
    for (jint i = 0; ok && i < count; i++) {
        AUTO_JVMTI char *name = NULL;
        AUTO_JVMTI char *descriptor = NULL;
        ok = JVMTI(GetMethodName, work->ids[i], &name, &descriptor, NULL) &&
             map_put(&work->id_by_key, method_key(text_of(name), text_of(descriptor)), (uint32_t)i,
                     &(struct error){0});
    }
    return ok;
}

static void put_parameter(JNIEnv *env, struct restoration *work, jobject parameter) {
    jstring name = JNI(GetObjectField, parameter, name_field);
    const char *text = name ? JNI(GetStringUTFChars, name, NULL) : NULL;
    put_u16(&work->methods, text ? add_text(&work->constants, text_of(text)) : 0);
    put_u16(&work->methods, (uint32_t)JNI(GetIntField, parameter, modifiers_field));
    if (text)
        JNI(ReleaseStringUTFChars, name, text);
    JNI(DeleteLocalRef, name);
}

static void put_parameters(JNIEnv *env, struct restoration *work, jobjectArray parameters) {
    size_t begin = begin_attribute(&work->methods, add_text(&work->constants, text_of(ATTRIBUTE)));
    jsize count = JNI(GetArrayLength, parameters);
    put_u8(&work->methods, (uint32_t)count);
    for (jsize i = 0; i < count; i++) {
        jobject parameter = JNI(GetObjectArrayElement, parameters, i);
        put_parameter(env, work, parameter);
        JNI(DeleteLocalRef, parameter);
    }
    end_attribute(&work->methods, begin);
    work->restored++;
}

/* False if the file has its names. */
static bool copy_method(JNIEnv *env, struct restoration *work, struct cursor *in) {
    const uint8_t *head = in->pos;
    uint16_t access = cursor_u16(in);
    struct class_text name = constant_text(&work->file, cursor_u16(in));
    struct class_text descriptor = constant_text(&work->file, cursor_u16(in));
    const uint8_t *head_end = in->pos;
    uint16_t count = cursor_u16(in);
    const uint8_t *attributes = in->pos;
    for (unsigned i = 0; i < count; i++)
        if (text_is(read_attribute(&work->file, in).name, ATTRIBUTE))
            return false;
    uint32_t at = map_get(&work->id_by_key, method_key(name, descriptor));
    jobjectArray parameters = at != MAP_MISSING && has_arguments(work->ids[at])
                                  ? parameters_of(env, work->cls, work->ids[at], access)
                                  : NULL;
    put_bytes(&work->methods, head, (size_t)(head_end - head));
    put_u16(&work->methods, count + (parameters ? 1u : 0u));
    put_bytes(&work->methods, attributes, (size_t)(in->pos - attributes));
    if (parameters)
        put_parameters(env, work, parameters);
    JNI(DeleteLocalRef, parameters);
    return true;
}

static bool copy_methods(JNIEnv *env, struct restoration *work) {
    struct cursor in = work->file.methods;
    uint16_t count = cursor_u16(&in);
    put_u16(&work->methods, count);
    for (unsigned i = 0; i < count; i++)
        if (!copy_method(env, work, &in))
            return false;
    put_bytes(&work->methods, in.pos, (size_t)(in.end - in.pos));
    return work->restored && !in.overrun && !work->methods.failed &&
           !work->constants.added.failed && !work->constants.refused;
}

static struct buffer join_parts(const struct restoration *work, const uint8_t *bytes) {
    const struct class_file *file = &work->file;
    struct buffer out = {0};
    put_bytes(&out, bytes, POOL_OFFSET - 2);
    put_u16(&out, work->constants.count);
    put_bytes(&out, bytes + POOL_OFFSET, (size_t)(file->pool_end - bytes) - POOL_OFFSET);
    put_bytes(&out, work->constants.added.bytes, work->constants.added.size);
    put_bytes(&out, file->pool_end, (size_t)(file->methods.pos - file->pool_end));
    put_bytes(&out, work->methods.bytes, work->methods.size);
    if (!out.failed)
        return out;
    free(out.bytes);
    return (struct buffer){0};
}

struct buffer parameters_restore(JNIEnv *env, jclass cls, const uint8_t *bytes, size_t size) {
    struct restoration work = {.cls = cls};
    struct buffer out = {0};
    struct class_text name = rewrite_class_name(bytes, size);
    if (!name.size || map_get(&named_classes, hash_bytes(name.bytes, name.size)) == MAP_MISSING)
        return out;
    if (!class_file_read(&work.file, bytes, size) &&
        JNI(PushLocalFrame, LOCAL_REFERENCES) == JNI_OK) {
        work.constants = (struct constants){.file = &work.file, .count = work.file.constant_count};
        if (list_methods(&work) && copy_methods(env, &work))
            out = join_parts(&work, bytes);
        JNI(PopLocalFrame, NULL);
    }
    java_succeeded(env, &(struct error){0});
    jvmti_free_pointer((void *)&work.ids);
    map_free(&work.id_by_key);
    constants_free(&work.constants);
    class_file_free(&work.file);
    free(work.methods.bytes);
    return out;
}
