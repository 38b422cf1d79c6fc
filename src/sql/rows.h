/* A table whose rows a C function gives for one argument. virtual.sql declares it. */
#pragma once

#include "objects/collections.h"
#include "sql/vtab.h"

enum { ROWS_PER_TURN = 1024 };

struct rows {
    struct objects *objects;
    sqlite3_value *argument;
    /* A function with very many rows may stop after ROWS_PER_TURN and set `has_more`. It is then
     * called again, with `place` as it left it. */
    bool has_more;
    uint64_t place[2];
    VEC(struct sql_value) cells;
    u32_vec nodes;      /* empty at first, and kept between the turns */
    entry_vec entries;  /* likewise */
    sqlite3_value *key; /* with `has_key`: the only first column that is wanted, or NULL */
};

struct row_table {
    const char *name;
    int columns;                     /* before the hidden ones */
    void (*fill)(struct rows *rows); /* failures go in the objects' error */
    bool has_key; /* it has many rows, and can find one by its first column, a unique id */
};

/* Text is copied. */
void rows_add(struct rows *rows, const struct sql_value *cells, size_t count);
#define ROW(rows, ...) rows_add(rows, SQL_VALUES(__VA_ARGS__))

bool register_row_tables(struct objects *objects, const struct row_table *tables, size_t count,
                         struct error *err);
