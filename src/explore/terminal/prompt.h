/* Typing a line of text, which completes a link. */
#pragma once

#include "explore/terminal/browser.h"

/* Takes the link. On Enter its `flag` gets the text; a sheet keeps the lines with it instead. */
void prompt_start(struct browser *browser, const char *label, json_t *link, const char *flag);
void prompt_press(struct browser *browser, int press);
