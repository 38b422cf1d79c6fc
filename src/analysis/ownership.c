#include "analysis/ownership.h"

#include <string.h>

bool is_top_by_nature(struct objects *objects, struct object_class *cls) {
    return class_is(objects, cls, ROLE_LOADER) || class_is(objects, cls, ROLE_THREAD) ||
           class_ancestor(cls, "java.lang.Class");
}

uint32_t lifted_node(struct analysis *analysis, uint32_t rank) {
    const struct tree_row *row = &analysis->tables.tree.items[rank];
    return row->objects == 1 && (!row->parent || strcmp(row->field, "<shared>") == 0) &&
                   !is_top_by_nature(analysis->objects, row->cls)
               ? node_of(analysis->objects, row->id)
               : NO_NODE;
}
