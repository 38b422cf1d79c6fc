/* A mapping in memory. Names are numbers in `names`. Private to src/parse. */
#pragma once

#include "base/interner.h"
#include "parse/mapping/mapping.h"

#define NO_NAME MAP_MISSING

struct mapped_class {
    uint32_t name, source; /* the source file may be NO_NAME */
};

struct mapped_member {
    uint32_t name, type;
    uint32_t cls;                   /* where an inlined method came from, or NO_NAME */
    uint32_t arguments;             /* "int,java.lang.String"; NO_NAME for a field */
    uint32_t first_line, last_line; /* in the dump; both 0 if it has no range */
    uint32_t first_source_line, last_source_line;
    uint32_t next; /* the next of its class with the same short name, or MAP_MISSING */
    uint32_t last; /* in the first of those */
    bool follows;  /* it is on the line after that one, as a caller follows what it inlined */
};

struct mapping {
    struct interner names;
    VEC(struct mapped_class) classes;
    VEC(struct mapped_member) members;
    struct map class_by_short_name, class_by_name, class_by_id;
    struct map member_by_key; /* class << 32 | short name */
};

static inline const char *mapped_name(const struct mapping *mapping, uint32_t name) {
    return interner_key(&mapping->names, name);
}
