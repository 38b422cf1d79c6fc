/* Encodes protocol buffers. A message is a writer that holds its fields. */
#pragma once

#include "format/writer.h"

void proto_varint(struct writer *out, uint64_t value);
/* Leaves out 0, which is what readers assume. */
void proto_int(struct writer *out, unsigned field, uint64_t value);
void proto_bytes(struct writer *out, unsigned field, const void *bytes, size_t count);
/* Adds a message or packed varints, and empties `inner` for its next use. */
void proto_nest(struct writer *out, unsigned field, struct writer *inner);
