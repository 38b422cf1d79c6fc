/* The state that the parts of the parsers share. Private to src/parse. */
#pragma once

#include "base/cursor.h"
#include "parse/scan.h"

struct parser {
    struct reader *reader;
    const struct scan_request *request;
    const struct heap_visitor *visitor; /* of the snapshot in hand */
    struct scan *scan;
    struct error *err;
    uint64_t record_offset; /* of the record or sub-record in hand */
    bool in_heap;           /* a snapshot has begun and not ended */
    bool awaits_end;        /* it is a run of segments, which an end record closes */
    bool is_version_1_0;
    bool is_cut;
    const char *malformed; /* what stopped the parse, unless it was a cut or a failure */
    uint64_t trusted_end;  /* a sub-record that reaches further has its length questioned */
    uint64_t stated_end;   /* of the last heap record */
    uint64_t resumed_at;
    uint64_t object_bytes;               /* of the snapshot in hand, as are the next */
    uint64_t even_arrays, uneven_arrays; /* of bytes or chars: those that start with one value */
    VEC(struct field) members;
};

bool parser_begin_snapshot(struct parser *parser);
void parser_end_snapshot(struct parser *parser);
/* Whether the current snapshot is to be visited. */
bool parser_is_chosen(const struct parser *parser);
bool parser_visit_root(struct parser *parser, const struct root_record *root);
/* Makes the results partial. The first call gives the message. */
void parser_damage(struct parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);

bool parse_binary(struct parser *parser);
bool parse_text(struct parser *parser, size_t start);
/* After the parse: checks classes, methods, traces and profiles against each other. */
bool check_catalog(struct scan *scan, struct error *err);

/* The rest is for binary files. Parsing functions return false to stop: for a failure in `err`, or
 * after one of these two. `needed` is the offset up to which the record reaches, if that is known.
 */
bool parser_cut(struct parser *parser, const char *inside, uint64_t needed);
bool parser_malformed(struct parser *parser, const char *what);

/* Adds the body of a record that is not part of a heap to the catalog. */
bool parse_catalog_record(struct parser *parser, uint8_t tag, struct cursor *body);
/* "a stack trace", for example; NULL if parse_catalog_record does not know the tag. */
const char *catalog_record_name(uint8_t tag);

/* Visits sub-records up to the offset `end`, and beyond it for as long as they go on. */
bool parse_heap_records(struct parser *parser, uint64_t end);
