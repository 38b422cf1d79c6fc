#include "agent/probes/numbers.h"

#include <pthread.h>
#include <string.h>

#include "agent/probes/shelf.h"

_Static_assert(SHELF_ITEMS == 1 << NUMBER_BITS, "a number is a place on a shelf");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shelf classes, methods;
/* By 64-bit hashes of the names, which do not collide among a few million. */
static struct map class_numbers, method_numbers, families, calls_of_this;

static uint64_t hash_text(uint64_t hash, struct class_text text) {
    return hash_add(hash, hash_bytes(text.bytes, text.size));
}

static struct class_text text_of(const char *string) {
    return (struct class_text){string, strlen(string)};
}

const char *numbered_class(int32_t number) {
    const char **name = (const char **)shelf_item(&classes, (uint32_t)number, sizeof *name);
    return name ? *name : NULL;
}

const struct numbered_method *numbered_method(int32_t number) {
    return shelf_item(&methods, (uint32_t)number, sizeof(struct numbered_method));
}

static int32_t find_or_add_class(struct class_text name) {
    uint64_t key = hash_text(0, name);
    uint32_t number = map_get(&class_numbers, key);
    if (number != MAP_MISSING)
        return (int32_t)number;
    char **copy = (char **)shelf_next(&classes, sizeof *copy);
    if (!copy || !(*copy = strndup(name.bytes, name.size)) ||
        !map_put(&class_numbers, key, classes.count, &(struct error){0}))
        return NO_NUMBER;
    return (int32_t)classes.count++;
}

int32_t number_of_class(struct class_text name) {
    pthread_mutex_lock(&lock);
    int32_t number = find_or_add_class(name);
    pthread_mutex_unlock(&lock);
    return number;
}

/* The three names share one block. */
static bool copy_names(const struct rewrite_method *method, struct frame_names *names) {
    const struct class_text parts[] = {method->name, method->descriptor, method->source};
    const char **copies[] = {&names->method, &names->signature, &names->source};
    char *block = calloc(parts[0].size + parts[1].size + parts[2].size + COUNT_OF(parts), 1);
    for (size_t i = 0; block && i < COUNT_OF(parts); block += parts[i++].size + 1)
        *copies[i] = parts[i].size ? memcpy(block, parts[i].bytes, parts[i].size) : block;
    return block != NULL;
}

static int32_t find_or_add_method(const struct rewrite_method *method) {
    uint64_t family = hash_text(hash_text(0, method->class_name), method->name);
    uint64_t key = hash_text(family, method->descriptor);
    uint32_t number = map_get(&method_numbers, key);
    if (number != MAP_MISSING)
        return (int32_t)number;
    struct numbered_method *added = shelf_next(&methods, sizeof *added);
    struct error err = {0};
    if (!added || (added->cls = find_or_add_class(method->class_name)) == NO_NUMBER ||
        !copy_names(method, &added->names) || !map_put(&method_numbers, key, methods.count, &err))
        return NO_NUMBER;
    added->names.cls = numbered_class(added->cls);
    added->is_constructor = strcmp(added->names.method, "<init>") == 0;
    if ((added->family = map_get(&families, family)) == MAP_MISSING)
        map_put(&families, family, added->family = methods.count, &err);
    return (int32_t)methods.count++;
}

int32_t number_of_method(const struct rewrite_method *method) {
    pthread_mutex_lock(&lock);
    int32_t number = find_or_add_method(method);
    pthread_mutex_unlock(&lock);
    return number;
}

/* Offsets depend on the kinds of probes, so those of an earlier recording stay behind. It takes a
 * `new` of the constructor's own class at just such an offset to be misread. */
static uint64_t call_key(struct class_text cls, struct class_text descriptor, uint32_t offset) {
    return hash_add(hash_text(hash_text(0, cls), descriptor), offset);
}

void note_call_of_this(const struct rewrite_method *method, uint32_t offset) {
    pthread_mutex_lock(&lock);
    map_put(&calls_of_this, call_key(method->class_name, method->descriptor, offset), 0,
            &(struct error){0});
    pthread_mutex_unlock(&lock);
}

bool is_call_of_this(const char *cls, const char *descriptor, uint32_t offset) {
    pthread_mutex_lock(&lock);
    uint32_t found = map_get(&calls_of_this, call_key(text_of(cls), text_of(descriptor), offset));
    pthread_mutex_unlock(&lock);
    return found != MAP_MISSING;
}
