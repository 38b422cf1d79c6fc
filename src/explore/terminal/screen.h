/* The terminal itself: the only part that calls curses. For the main thread. */
#pragma once

#include "base/error.h"
#include "explore/terminal/canvas.h"
#include "explore/terminal/presses.h"

/* Takes over stdout's terminal, which any signal that ends the process then gives back. Keys come
 * from stdin, or from the controlling terminal if `is_stdin_taken`. */
bool screen_open(bool is_stdin_taken, struct error *err);
void screen_close(void);
/* Gives the terminal back just before the process ends. Any thread may call it, at any time. */
void screen_abandon_sigsafe(void);

/* Makes the canvas blank, and like the screen. */
void screen_prepare(struct canvas *canvas);
void screen_show(const struct canvas *canvas);
/* PRESS_NONE if there was none in that time. Ctrl-Z and Ctrl-L are dealt with here. */
int screen_press(int wait_ms);
