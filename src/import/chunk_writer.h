/* Compresses chunks on the pool and inserts them. Any thread may write, each to its own columns.
 * Nothing else may use the connection until chunk_writer_wait has returned. */
#pragma once

#include "base/int_stream.h"
#include "base/pool.h"
#include "store/chunks.h"
#include "store/sql.h"

struct chunk_writer;

struct chunk_writer *chunk_writer_new(sqlite3 *db, struct pool *pool, struct stages *stages,
                                      struct error *err);
void chunk_writer_free(struct chunk_writer *writer); /* accepts NULL */

/* A tap_fn: appends to COLUMN_INPUT. Fails once any write has. */
bool chunk_writer_input(void *writer, const uint8_t *bytes, size_t count, struct error *err);
/* The stream that fills a column of integers. It belongs to the writer. */
struct int_stream *chunk_writer_stream(struct chunk_writer *writer, enum column_id column);
/* Ends a column. */
void chunk_writer_close(struct chunk_writer *writer, enum column_id column);
/* Waits for the chunks so far, and tells of any failure. */
bool chunk_writer_wait(struct chunk_writer *writer, struct error *err);
