/* A mapping in memory. Names are numbers in `names`. Private to src/parse. */
#pragma once

#include "base/interner.h"
#include "parse/mapping/mapping.h"

#define NO_NAME MAP_MISSING

struct mapped_class {
    uint32_t name, source; /* the source file may be NO_NAME */
    bool is_synthesized;   /* the compiler made it up */
};

/* What R8 says of a field or method. It says it once, though a method has many lines. */
struct member_notes {
    uint32_t residual; /* its descriptor in the dump, where renaming alone does not give that */
    bool is_synthesized;
    bool is_outline; /* code that several methods had in common, moved to a method of its own */
};

struct mapped_member {
    uint64_t identity; /* the same on all the lines of one method */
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
    VEC(struct member_notes) notes;
    struct map notes_by_identity;
    struct map call_site_lines; /* member << 32 | a line in an outline, to the caller's own line */
    struct map moved_depths;    /* trace serial << 32 | a frame's old depth, to its new one */
};

static inline struct member_notes notes_of(const struct mapping *mapping,
                                           const struct mapped_member *member) {
    uint32_t index = map_get(&mapping->notes_by_identity, member->identity);
    return index == MAP_MISSING ? (struct member_notes){NO_NAME} : mapping->notes.items[index];
}

static inline const char *mapped_name(const struct mapping *mapping, uint32_t name) {
    return interner_key(&mapping->names, name);
}
