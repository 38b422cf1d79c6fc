/* Text on the terminal browser's canvas: what is shown of it, and where it is cut. */
#include "explore/screenshot.h"

typedef void putter(struct canvas *, struct strip *, const char *, enum ink);

static char *shown(putter *put, const char *text, int width, bool is_ascii) {
    CLEANUP(canvas_free) struct canvas canvas = {.is_ascii = is_ascii};
    canvas_reset(&canvas, width, 1);
    put(&canvas, &(struct strip){0, 0, width}, text, INK_PLAIN);
    return line_of(&canvas, 0);
}

TEST(what_a_terminal_would_obey_is_spelled_out) {
    ck_assert_str_eq(shown(canvas_put, "a\033[2J\n\xC2\x9B\xE2\x80\xAE\xFF", 80, false),
                     "a\\u001B[2J\\u000A\\u009B\\u202E\\xFF");
    ck_assert_str_eq(shown(canvas_put, "é → 😀…", 80, true), "\\u00E9 -> \\U0001F600...");
}

TEST(a_wide_character_is_never_halved_and_an_accent_takes_no_room) {
    ck_assert_str_eq(shown(canvas_put, "名前名前", 8, false), "名前名前");
    ck_assert_str_eq(shown(canvas_put, "名前名前", 6, false), "名前…");
    ck_assert_str_eq(shown(canvas_put_name, "名前名後", 6, false), "…名後");
    ck_assert_str_eq(shown(canvas_put, "e\xCC\x81z", 2, false), "e\xCC\x81z");
}

TEST(a_name_loses_only_as_much_as_it_must_and_keeps_its_end) {
    const char *name = "java.util.concurrent.ConcurrentHashMap$Node";
    ck_assert_str_eq(shown(canvas_put_name, name, 43, false), name);
    ck_assert_str_eq(shown(canvas_put_name, name, 42, false),
                     "j.util.concurrent.ConcurrentHashMap$Node");
    ck_assert_str_eq(shown(canvas_put_name, name, 28, false), "j.u.c.ConcurrentHashMap$Node");
    ck_assert_str_eq(shown(canvas_put_name, name, 27, false), "…ConcurrentHashMap$Node");
    ck_assert_str_eq(shown(canvas_put_name, name, 13, false), "…HashMap$Node");
    ck_assert_str_eq(shown(canvas_put_name, "com.shop.Cart (held by Shop.carts)", 22, false),
                     "c.s.Cart (held by Sho…");
}

TEST(lines_break_at_words_and_always_advance) {
    struct canvas canvas = {0};
    ck_assert_uint_eq(canvas_wrap(&canvas, "one two three", 9), strlen("one two"));
    ck_assert_uint_eq(canvas_wrap(&canvas, "at Cart.total(Cart.java:3)", 20),
                      strlen("at Cart.total"));
    ck_assert_uint_eq(canvas_wrap(&canvas, "名前", 1), strlen("名"));
    ck_assert_uint_eq(canvas_wrap(&canvas, "ab", -5), 1);
}

TEST(a_bar_is_as_long_as_its_share) {
    CLEANUP(canvas_free) struct canvas canvas = {0};
    canvas_reset(&canvas, 10, 1);
    canvas_bar(&canvas, canvas_line(&canvas, 0, 0), 0.35);
    ck_assert_str_eq(line_of(&canvas, 0), "███▌");
}
