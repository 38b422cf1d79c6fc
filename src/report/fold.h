/* Text in one case, for searches in which case does not count. */
#pragma once

#include "base/big.h"

/* Puts it in `folded`, character for character, with a NUL after it. NULL on failure. */
char *fold_case(byte_vec *folded, const char *text, struct error *err);
