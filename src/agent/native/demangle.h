#pragma once

#include "base/common.h"

/* Writes a C++ function's name with its scopes, but without parameters or template arguments:
 * `std::vector::push_back`. Any other symbol is copied. Both are cut to fit. */
void demangle(const char *symbol, char *name, size_t size);
