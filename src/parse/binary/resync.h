/* Judges whether bytes look like records, to find the way back into a damaged file. None of these
 * consumes anything but resync. Private to src/parse. */
#pragma once

#include "parse/parser.h"

/* Whether a record of this kind can have this length. */
bool record_length_fits(uint8_t tag, uint32_t length, unsigned id_size);
/* For a record of unusual kind or length at the reader: whether another follows it. */
bool record_is_confirmed(struct parser *parser, uint32_t length);

/* At or past the stated end of a segment: whether more sub-records follow all the same. */
bool heap_goes_on(struct parser *parser);
/* For a sub-record of this size at the reader: false if its length looks garbled. */
bool sub_record_is_believable(struct parser *parser, uint64_t size);
/* The same for one that fits in its segment. Never false in a healthy file. */
bool sub_record_is_followed(struct parser *parser, uint64_t size);

enum resumption { RESUME_NOWHERE, RESUME_RECORD, RESUME_SUB_RECORD };

/* Moves on to the next place that looks right. Linear in the bytes that it passes. */
enum resumption resync(struct parser *parser);
/* Whether a record with this tag would start a snapshot in the middle of another. */
bool record_is_misplaced(const struct parser *parser, uint8_t tag, uint64_t offset);
