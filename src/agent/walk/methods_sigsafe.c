#include "agent/walk/methods_sigsafe.h"

#include "agent/walk/memo_sigsafe.h"

enum { LENGTH_BITS = 16 };

static bool fits(const struct method *method, uint64_t bytecode_pointer) {
    return !bytecode_pointer || !method->length ||
           bytecode_pointer - method->bytecode < method->length;
}

/* An id is the address of a word that has the method's address until its class is unloaded or
 * redefined. The JVM never frees those words, so that it can tell a dead id. */
static bool recall(uint64_t address, struct method *method) {
    struct memo_value value;
    if (!memo_get_sigsafe((struct memo_key){MEMO_METHOD, address}, &value) ||
        trusted_word(value.first, 0) != address)
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *method = (struct method){(jmethodID)value.first, value.second >> LENGTH_BITS,
                              (uint16_t)value.second};
    return true;
}

/* A class has an array of ids by the methods' numbers, whose first word is its length. */
static bool look_up(struct memory *memory, uint64_t address, struct method *method) {
    uint64_t body = read_word(memory, address, layout.method.body);
    uint16_t length = read_short(memory, body, layout.method.code_size);
    uint16_t number = read_short(memory, body, layout.method.number);
    uint64_t pool = read_word(memory, body, layout.method.pool);
    uint64_t holder = read_word(memory, pool, layout.method.holder);
    uint64_t ids = read_word(memory, holder, layout.method.ids);
    uint64_t id = number < read_word(memory, ids, 0) ? read_word(memory, ids, 8 * (number + 1)) : 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *method = (struct method){(jmethodID)id, body + (uint64_t)layout.method.body_size, length};
    if (id && read_word(memory, id, 0) == address)
        memo_put_sigsafe((struct memo_key){MEMO_METHOD, address},
                         (struct memo_value){id, method->bytecode << LENGTH_BITS | length});
    return holder != 0;
}

bool method_find_sigsafe(struct memory *memory, uint64_t address, uint64_t bytecode_pointer,
                         struct method *method) {
    return (recall(address, method) && fits(method, bytecode_pointer)) ||
           (look_up(memory, address, method) && fits(method, bytecode_pointer));
}
