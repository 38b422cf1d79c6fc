/* Names as the file spells them, turned into valid UTF-8 spelled as in Java source. Functions that
 * take `err` return a string to free, or NULL. */
#pragma once

#include "base/error.h"

/* Decodes modified or standard UTF-8. NUL and anything malformed become U+FFFD. */
char *text_from_utf8(const uint8_t *bytes, size_t count, struct error *err);

enum char_encoding { LATIN1, UTF16_BIG, UTF16_LITTLE };
/* Decodes the content of a Java String, with the same replacement. */
char *text_from_chars(const uint8_t *bytes, size_t count, enum char_encoding encoding,
                      struct error *err);

/* "[Ljava/lang/String;" gives "java.lang.String[]". Source-style names pass through. */
char *class_name_to_source(const char *name, struct error *err);

/* Without the numbers that lambdas, hidden classes, proxies and scripts get anew in each run:
 * "Cart$$Lambda$12/0x0007f.run" gives "Cart$$Lambda.run". The text may have several names. */
char *stable_name(const char *name, struct error *err);

/* "int", or "object" for a reference; NULL for an illegal type. */
const char *type_name(unsigned type);
/* The type that a descriptor starting with this letter names, or 0. */
uint8_t type_of_letter(char letter);
/* The primitive type of that name, or TYPE_OBJECT for "object"; else 0. */
uint8_t type_named(const char *name);

/* By the JVM specification, except that any name in angle brackets passes: writers use those for
 * what they do not know. */
bool method_name_is_valid(const char *name);
bool descriptor_is_valid(const char *descriptor);
