/* The terminal browser without a terminal: keys go in, and a canvas comes out. */
#include "dump.h"
#include "explore/screenshot.h"
#include "explore/terminal/draw.h"
#include "explore/terminal/keys.h"
#include "explore/view.h"
#include "report/reports/reports.h"

enum { ITEMS = 1500 };

struct rig {
    struct browser browser;
    struct workspace *workspace;
    int questions;
    bool cancels;
};

static json_t *ask(void *context, const json_t *flags, struct error *err) {
    struct rig *rig = context;
    struct question question;
    struct request request;
    rig->questions++;
    return (!rig->cancels || error_cancelled(err)) && question_of_flags(flags, &question, err) &&
                   question_request(&question, &request, err)
               ? view_of(rig->workspace, &request, VIEW_PEOPLE, err)
               : NULL;
}

static void draw(struct rig *rig) {
    struct canvas *canvas = &rig->browser.canvas;
    canvas_reset(canvas, canvas->width, canvas->height);
    draw_browser(&rig->browser);
}

/* Returns the screen after them. */
static char *press(struct rig *rig, const char *keys) {
    for (; *keys; keys++) {
        keys_press(&rig->browser, (uint8_t)*keys);
        draw(rig);
    }
    return screenshot(&rig->browser.canvas);
}

/* An array of the strings "item-0" and so on, a few samples, and a site. */
static struct rig *rig_new(void) {
    AUTO_DUMP struct dump *dump = dump_new(8);
    uint64_t *items = NEW_ARRAY(uint64_t, ITEMS);
    for (int i = 0; i < ITEMS; i++)
        items[i] = dump_string(dump, format("item-%d", i));
    dump_root(dump,
              dump_object(dump, "com/shop/Shelf", "items", dump_object_array(dump, items, ITEMS)));
    dump_samples(dump,
                 VALUES(7, dump_trace(dump, dump_start_thread(dump, "main"), "A.leaf A.main")));
    uint32_t trace = dump_trace(dump, dump_start_thread(dump, "maker"), "B.make B.load B.main");
    dump_sites(dump, VALUES(0, 1, trace, 80, 5, 80, 5));

    struct rig *rig = NEW_ARRAY(struct rig, 1);
    struct error err = {0};
    rig->workspace = workspace_of(dump_import(dump), NULL, &err);
    rig->browser = (struct browser){{ask, rig}, json_object(), .file = "dump.hprof"};
    for (size_t i = 0; i < file_reports.count; i++)
        if (report_is_present(rig->workspace->db, file_reports.reports[i], &err))
            json_object_set_new(rig->browser.present, file_reports.reports[i]->name, json_true());
    REQUIRE_OK(&err);
    canvas_reset(&rig->browser.canvas, 80, 24);
    ck_assert(browser_start(&rig->browser));
    return rig;
}

static void rig_free(struct rig **rig) {
    browser_free(&(*rig)->browser);
    workspace_close((*rig)->workspace);
}
#define AUTO_RIG CLEANUP(rig_free)

#define TO_THE_ARRAY "3/Object[]\n\n\n"

static const char *selected(const struct rig *rig, const char *key) {
    const struct place *place = browser_place(&rig->browser);
    return text_at(place_row(place, place->cursor), key);
}

TEST(scrolling_meets_each_row_once_and_holds_only_a_page) {
    AUTO_RIG struct rig *rig = rig_new();
    ASSERT_CONTAINS(press(rig, TO_THE_ARRAY), "[Entries]");
    rig->questions = 0;
    for (int i = 0; i < ITEMS; i++) {
        const struct place *place = browser_place(&rig->browser);
        REQUIRE(is_text(selected(rig, "value"), format("item-%d", i)), "row %d", i);
        REQUIRE(json_array_size(json_object_get(place_table(place), "rows")) <= 200, "row %d", i);
        keys_press(&rig->browser, PRESS_DOWN);
    }
    ck_assert_int_le(rig->questions, ITEMS / 50);
    ASSERT_CONTAINS(press(rig, "j"), "1,500 of 1,500");
}

TEST(the_way_back_ends_on_the_same_screen_however_far_it_was) {
    AUTO_RIG struct rig *rig = rig_new();
    char *before = press(rig, TO_THE_ARRAY "G\002\002kkk");
    size_t depth = rig->browser.places.count;
    press(rig, "\nrpd1234o3\n\n");
    size_t loaded = 0;
    for (size_t i = 0; i < rig->browser.places.count; i++)
        loaded += rig->browser.places.items[i].view != NULL;
    ck_assert_uint_le(loaded, 8);
    for (size_t i = rig->browser.places.count; i > depth; i--)
        press(rig, "h");
    ck_assert_str_eq(press(rig, ""), before);
}

TEST(cancelled_work_leaves_everything_as_it_was) {
    AUTO_RIG struct rig *rig = rig_new();
    char *before = press(rig, TO_THE_ARRAY "jj");
    rig->cancels = true;
    const char *const slow[] = {"G", "\n", "\t", "/x\n", "2"};
    for (size_t i = 0; i < COUNT_OF(slow); i++) {
        ASSERT_CONTAINS(press(rig, slow[i]), "Cancelled.");
        ck_assert_str_eq(press(rig, "jk"), before);
    }
}

TEST(a_search_and_an_order_cover_rows_that_were_never_loaded) {
    AUTO_RIG struct rig *rig = rig_new();
    press(rig, TO_THE_ARRAY "/item-1499\n");
    ck_assert_str_eq(selected(rig, "value"), "item-1499");
    press(rig, "hs/Value\n\n");
    ck_assert_str_eq(selected(rig, "value"), "item-0");
    ASSERT_CONTAINS(press(rig, "s/Value\n\n"), "Value↓");
    ck_assert_str_eq(selected(rig, "value"), "item-999");
    ASSERT_CONTAINS(press(rig, "y"), "--sort 'value:desc' dump.hprof\n");
}

TEST(rows_that_cannot_be_reached_are_counted) {
    AUTO_RIG struct rig *rig = rig_new();
    char *screen = press(rig, TO_THE_ARRAY "\t\t\t\t\t");
    ASSERT_CONTAINS(screen, "[Fields]");
    ASSERT_CONTAINS(screen, "more omitted");
}

TEST(a_dive_passes_calls_that_allocated_many_objects) {
    AUTO_RIG struct rig *rig = rig_new();
    ASSERT_CONTAINS(press(rig, "5wj\n>"), "B.load › B.make");
}

TEST(backspace_takes_a_whole_character) {
    AUTO_RIG struct rig *rig = rig_new();
    ASSERT_CONTAINS(press(rig, "3/Shelf名\177\n"), "match Shelf ");
    ck_assert_str_eq(selected(rig, "class"), "com.shop.Shelf");
}

TEST_EACH(any_keys_at_any_size_keep_the_cursor_on_a_row, 4) {
    static const char keys[] = "\n\n\n\n\n\n\t\tjjjjk Gghh12345mm/f?ioedrpctM>ssvbw!y\033\xE5";
    AUTO_RIG struct rig *rig = rig_new();
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < 300; i++) {
        if (!random_below(&seed, 5)) {
            canvas_reset(&rig->browser.canvas, (int)random_below(&seed, 100),
                         (int)random_below(&seed, 30));
            keys_press(&rig->browser, PRESS_RESIZE);
        }
        keys_press(&rig->browser, (uint8_t)keys[random_below(&seed, sizeof keys - 1)]);
        draw(rig);
        const struct place *place = browser_place(&rig->browser);
        REQUIRE(!place->total || place_row(place, place->cursor) ||
                    place_item(place, place->cursor),
                "after key %d", i);
    }
}
