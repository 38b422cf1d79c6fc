/* An object that several paths lead to is lifted in the dominator tree, away from the field that
 * owns it. A thread that is at work on it is enough, as it is when memory runs out. */
#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "analysis/shapes.h"

#define LIFTED_SQL(least_bytes, most_rows)                                                         \
    "SELECT rank, id FROM main.dominator WHERE objects = 1 AND retained_bytes >= " least_bytes     \
    " AND (parent_rank IS NULL OR field = '<shared>') ORDER BY rank LIMIT " most_rows

/* NO_NODE for what is at the top by its nature. */
static uint32_t lifted_node(struct namer *namer, sqlite3_stmt *lifted) {
    uint32_t node = node_of(namer->objects, sql_column_u64(lifted, 1));
    return traits_of(namer, node) & (IS_CLASS | IS_LOADER | IS_THREAD) ? NO_NODE : node;
}

/* Every import pays for this, so only the largest rows get one. */
void write_dominator_holders(struct objects *objects) {
    struct error *err = &objects->error;
    AUTO_NAMER struct namer namer = {objects};
    AUTO_STMT sqlite3_stmt *lifted =
        sql_prepare(objects->db, LIFTED_SQL("(SELECT bytes / 100 FROM heap)", "20"), err);
    AUTO_STMT sqlite3_stmt *update =
        sql_prepare(objects->db, "UPDATE dominator SET holder = ? WHERE rank = ?", err);
    while (lifted && sql_next(lifted, err)) {
        uint32_t node = lifted_node(&namer, lifted);
        if (node)
            SQL_FIND(update, err, sql_text(name_text(&namer, holder_of(&namer, node, NULL))),
                     sql_int(sql_column_u64(lifted, 0)));
    }
}

static void fill_lifted(struct rows *rows) {
    struct objects *objects = rows->objects;
    AUTO_NAMER struct namer namer = {objects};
    CLEANUP(shapes_free) struct shapes shapes = {&namer};
    AUTO_STMT sqlite3_stmt *lifted =
        sql_prepare(objects->db, LIFTED_SQL("65536", "200"), &objects->error);
    u32_vec route = {0};
    while (lifted && sql_next(lifted, &objects->error)) {
        uint32_t node = lifted_node(&namer, lifted);
        if (!node)
            continue;
        CLEANUP(writer_free) struct writer owner = {0};
        holder_of(&namer, node, &route);
        shape_print_owners(&shapes, shape_of_route(&shapes, &route), &owner);
        if (printed(&owner))
            ROW(rows, sql_int(sql_column_u64(lifted, 0)), sql_text(printed(&owner)));
    }
    VEC_FREE(route);
}

const struct row_table lifted_table = {"_lifted", "CREATE TABLE x (rank, owner)", 2, 0,
                                       fill_lifted};
