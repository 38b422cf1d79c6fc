/* What each key does. One table gives both that and the help. */
#pragma once

#include "explore/terminal/browser.h"
#include "explore/terminal/presses.h"

void keys_press(struct browser *browser, int press);
