/* gzip with any number of members. zlib is used directly because libarchive 3.6 ignores a wrong
 * CRC, and drops the bytes that it has already inflated when the file is cut. */
#pragma once

#include "parse/input/reader.h"

struct gzip;

bool gzip_is_next(struct reader *reader);
struct gzip *gzip_open(struct reader *compressed, struct error *err);
size_t gzip_read(void *gzip, uint8_t *into, size_t room, struct error *err); /* a read_fn */
void gzip_close(struct gzip *gzip);                                          /* accepts NULL */
