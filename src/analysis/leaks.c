#include "analysis/leaks.h"

bool register_leak_tables(struct objects *objects, struct error *err) {
    const struct row_table *tables[] = {&paths_table,   &loader_pins_table, &thread_locals_table,
                                        &queues_table,  &off_heap_table,    &waste_table,
                                        &android_table, &lifted_table};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!register_row_tables(objects, tables[i], 1, err))
            return false;
    return true;
}
