/* Text that is safe to show on a terminal. It is UTF-8, whatever the locale. */
#pragma once

#include <stdio.h>

#include "base/common.h"

/* Whether a character is a control or a direction override. */
bool terminal_obeys(uint32_t code);
/* Writes controls, direction overrides and malformed bytes as visible escapes. */
void terminal_print(FILE *file, const char *text);
/* The columns that terminal_print takes. */
int terminal_width(const char *text);
/* Prints at most `width` columns, with an ellipsis for the middle if need be. Returns how many. */
int terminal_print_within(FILE *file, const char *text, int width);
