#include "objects/slots.h"

/* Keys and values have an array each, or take turns in one. A set has only keys. */
struct slots {
    struct array keys, values;
    uint32_t step, count;
};

static struct slots slots_in_turns(struct array array) {
    return (struct slots){array, array, 2, array.length / 2};
}

static struct slots slots_of(const struct walk *walk) {
    struct array array = array_of(walk->objects, own(walk, FIELD_ARRAY).node);
    if (walk->rule->is_map && !walk->rule->fields[FIELD_KEYS])
        return slots_in_turns(array);
    struct array keys =
        walk->rule->is_map ? array_of(walk->objects, own(walk, FIELD_KEYS).node) : array;
    return (struct slots){keys, walk->rule->is_map ? array : (struct array){0}, 1, keys.length};
}

static struct value key_in(const struct walk *walk, struct slots slots, uint32_t slot) {
    return array_element(walk->objects, slots.keys, slot * slots.step);
}

static struct value value_in(const struct walk *walk, struct slots slots, uint32_t slot) {
    return array_element(walk->objects, slots.values, slot * slots.step + slots.step - 1);
}

static void add_slot(struct walk *walk, struct slots slots, uint32_t slot) {
    add(walk, key_in(walk, slots, slot), value_in(walk, slots, slot));
}

/* A small whole number, in the type of the keys. */
static struct value small_key(struct slots slots, unsigned number) {
    uint8_t type = slots.keys.type;
    return type == TYPE_FLOAT || type == TYPE_DOUBLE ? value_of_real(type, number)
                                                     : (struct value){type, number};
}

/* Null or 0 marks a free slot, so such a key is kept elsewhere. Where the key 1 is kept elsewhere
 * too, it marks a slot whose key was removed. */
static void add_used_slots(struct walk *walk, struct slots slots, bool is_outermost) {
    bool one_is_free = walk->rule->fields[FIELD_HAS_ONE] || walk->rule->fields[FIELD_BITS];
    for (uint32_t slot = 0; slot < slots.count && has_room(walk); slot++) {
        struct value key = key_in(walk, slots, slot);
        if (is_outermost && is_marker(key, walk->overflow))
            add_used_slots(
                walk, slots_in_turns(array_of(walk->objects, value_in(walk, slots, slot).node)),
                false);
        else if (key.node || (key.bits && !(one_is_free && key.bits == small_key(slots, 1).bits)))
            add(walk, key, value_in(walk, slots, slot));
    }
}

static void add_small_keys(struct walk *walk, struct slots slots) {
    if (own(walk, FIELD_HAS_ZERO).bits)
        add(walk, small_key(slots, 0), own(walk, FIELD_ZERO_VALUE));
    if (own(walk, FIELD_HAS_ONE).bits)
        add(walk, small_key(slots, 1), own(walk, FIELD_ONE_VALUE));
    uint32_t bits = (uint32_t)own(walk, FIELD_BITS).bits;
    for (unsigned number = 0; bits; number++, bits >>= 1)
        if (bits & 1)
            add_item(walk, small_key(slots, number));
}

/* The low half of each link is the next slot. */
static void add_linked_slots(struct walk *walk, struct slots slots, struct array links) {
    uint32_t slot = (uint32_t)own(walk, FIELD_FIRST).bits;
    for (uint64_t left = min_u64(own(walk, FIELD_SIZE).bits, slots.count);
         left && slot < slots.count && has_room(walk); left--) {
        add_slot(walk, slots, slot);
        slot = (uint32_t)array_element(walk->objects, links, slot).bits;
    }
}

/* The slots are filled in order, and one that was emptied has a negative mark. */
static void add_marked_slots(struct walk *walk, struct slots slots, struct array marks) {
    uint64_t end = min_u64(own(walk, FIELD_END).bits, slots.count);
    for (uint32_t slot = 0; slot < end && has_room(walk); slot++)
        if (value_as_integer(array_element(walk->objects, marks, slot)) >= 0)
            add_slot(walk, slots, slot);
}

void decode_slots(struct walk *walk) {
    struct slots slots = slots_of(walk);
    uint32_t links = own(walk, FIELD_LINKS).node, marks = own(walk, FIELD_MARKS).node;
    if (links) {
        add_linked_slots(walk, slots, array_of(walk->objects, links));
    } else if (marks) {
        add_marked_slots(walk, slots, array_of(walk->objects, marks));
    } else {
        struct value uses_last = own(walk, FIELD_USES_LAST);
        if (uses_last.type && slots.count && (slots.count--, uses_last.bits))
            add_slot(walk, slots, slots.count);
        add_small_keys(walk, slots);
        add_used_slots(walk, slots, true);
    }
}
