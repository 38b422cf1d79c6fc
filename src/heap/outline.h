/* The dominator tree made readable. The real one may be a million deep and a million wide, so here
 * siblings of one class that are held through the same field share a row, and a chain is folded
 * into the row of its head. So is a tree of several classes, such as a B-tree: its other classes
 * get a row each, of their own bytes, and what it holds goes below the head. An object that retains
 * a large share has a row of its own. */
#pragma once

#include "heap/heap.h"

enum {
    SINGLE_SHARE = 100, /* an object that retains 1/100 of the heap gets its own row */
    MAX_OUTLINE_DEPTH = 64,
};

struct outline_row {
    uint32_t parent;  /* row 0 stands for the roots */
    uint32_t cls;     /* of `node`; other members may be of another loader's copy */
    uint32_t node;    /* the member that retains most */
    uint32_t objects; /* members, without what was folded into them */
    uint32_t folded;
    uint16_t via;
    uint8_t depth;           /* 1 at the top */
    bool single;             /* set apart for its size */
    uint8_t period;          /* of the chain through several classes that it folds, or 0 */
    uint64_t bytes;          /* of the members and the folded objects */
    uint64_t retained_bytes; /* by the members */
};

struct outline {
    VEC(struct outline_row) rows; /* each after its parent */
};

/* Needs heap_retain, and only reads `heap`. `outline` starts zeroed. */
bool outline_build(struct outline *outline, const struct heap *heap, struct error *err);
void outline_free(struct outline *outline);

/* These three also serve the outlines that are made from a database. */
/* Sets the row's `depth` and `period`. Returns its index, or 0 on failure. */
uint32_t outline_add_row(struct outline *outline, struct outline_row row, struct error *err);
/* Whether the chain that `head` folds runs through the class. */
bool outline_is_in_chain(const struct outline *outline, const struct outline_row *head,
                         uint32_t cls);
/* "<shared>", "[]" and so on; NULL for the slot of a field. */
const char *outline_fixed_name(uint16_t via, bool in_class_object);

/* The name of the field through which a row's members are held, to free; NULL if there is none,
 * or on failure with `err` set. */
char *outline_field_name(const struct outline *outline, const struct heap *heap,
                         const struct outline_row *row, struct error *err);
