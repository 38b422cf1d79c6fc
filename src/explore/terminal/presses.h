/* What the user does. A plain key is its byte, so other text comes as several presses. */
#pragma once

#define CONTROL(letter) ((letter)&0x1F)

enum press {
    PRESS_NONE = 0,
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1B,
    PRESS_BACKSPACE = 0x7F,
    PRESS_UP = 0x100,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_RESIZE,
    PRESS_HANG_UP, /* the terminal is gone */
};
