/* Writes what can be read of a binary file as well-formed hprof 1.0.2, which other tools open. */
#pragma once

#include <stdio.h>

#include "heap/check.h"

/* `checker` has finished with the file, and `again` is the same file opened afresh. Placeholders
 * are added to the checker's classes and catalog. */
bool repair_write(struct checker *checker, struct input *again, FILE *file, struct error *err);
