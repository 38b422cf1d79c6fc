/* Puts names to objects and to the steps between them, and tells what kind each class is. As in
 * objects.h, failures stick in the objects' error. */
#pragma once

#include "base/interner.h"
#include "format/writer.h"
#include "objects/collections.h"

/* Parts the lines of a COL_LINES value. */
#define LINE_BREAK "\x1F"

enum class_trait {
    IS_KNOWN = 1,
    IS_APPLICATION = 2,
    IS_COLLECTION = 4,
    IS_INTERNAL = 8, /* what collections are made of: nodes, and arrays of references */
    IS_THREAD = 16,
    IS_LOADER = 32,
    IS_CLASS = 64,
    IS_THREAD_LOCAL_ENTRY = 128,
};

struct class_facts {
    uint8_t traits, referent_strength;
    uint32_t referent_slot; /* or NO_SLOT */
};

/* Starts zeroed but for `objects`. A name is a number, and 0 is none. */
struct namer {
    struct objects *objects;
    struct interner names;
    struct map name_by_field;
    struct class_facts *classes;
    sqlite3_stmt *find_root;
    uint32_t *owners; /* what owner_of has found, by node, plus one */
    u32_vec trail;
};

void namer_free(struct namer *namer);
#define AUTO_NAMER CLEANUP(namer_free)

uint32_t name_printf(struct namer *namer, const char *format, ...) PRINTF_LIKE(2, 3);
/* NULL for 0. Valid until the next name is made. */
const char *name_text(const struct namer *namer, uint32_t name);

struct class_facts facts_of_class(struct namer *namer, struct object_class *cls);

static inline unsigned traits_of(struct namer *namer, uint32_t node) {
    return facts_of_class(namer, class_of(namer->objects, node)).traits;
}

/* REACH_STRONG unless the slot is a Reference's referent. */
enum reachability strength_of_slot(struct namer *namer, uint32_t holder, uint32_t slot);

/* "java.util.HashMap", or "class com.shop.Cart". */
uint32_t name_of_object(struct namer *namer, uint32_t node);
uint32_t name_of_field(struct namer *namer, const struct object_field *field);
/* "root (jni global)", or with `is_local` the frame that holds it. */
uint32_t name_of_root(struct namer *namer, uint32_t node, bool is_local);
/* "com.shop.Cart.items", "[…]", "a local of com.shop.Cart.total(Cart.java:3)" and so on. `slot` is
 * NO_SLOT for an edge that is no reference, and `holder` is NO_NODE for a root. */
uint32_t name_of_step(struct namer *namer, uint32_t holder, uint32_t slot, uint32_t node);

/* What has been printed, or NULL if nothing has. */
static inline const char *printed(const struct writer *text) {
    return text->bytes.count ? (const char *)text->bytes.items : NULL;
}
