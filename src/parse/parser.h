/* The state that the parts of the binary parser share. Private to src/parse. */
#pragma once

#include "base/cursor.h"
#include "parse/scan.h"

struct parser {
    struct reader *reader;
    const struct scan_request *request;
    struct scan *scan;
    struct error *err;
    uint64_t record_offset; /* of the record or sub-record in hand */
    bool in_segments;       /* a run of segments awaits its end record */
    VEC(struct field) members;
};

/* Parsing functions return false to stop: `err` is set for a failure and `scan->damage` for damage.
 * These two record damage in the record in hand. */
bool parser_cut(struct parser *parser, const char *inside);
bool parser_malformed(struct parser *parser, const char *what);

/* Adds the body of a record that is not part of a heap to the catalog. */
bool parse_catalog_record(struct parser *parser, uint8_t tag, struct cursor *body);
/* "a stack trace", for example; NULL if parse_catalog_record does not know the tag. */
const char *catalog_record_name(uint8_t tag);

/* Visits sub-records up to the offset `end`. */
bool parse_heap_records(struct parser *parser, uint64_t end);
