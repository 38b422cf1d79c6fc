#include "explore/terminal/prompt.h"

#include "explore/terminal/presses.h"

void prompt_start(struct browser *browser, const char *label, json_t *link, const char *flag) {
    browser->prompt = (struct prompt){link, flag};
    snprintf(browser->prompt.label, sizeof browser->prompt.label, "%s", label);
}

static json_t *sheet_matching(const json_t *link, const char *text) {
    const json_t *all = json_object_get(link, "items");
    json_t *items = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *item = json_array_get(all, i);
        if (strcasestr(text_at(item, "text"), text) ||
            (text_at(item, "label") && strcasestr(text_at(item, "label"), text)))
            json_array_append(items, item);
    }
    if (!json_array_size(items))
        sheet_add(items, NULL, "No line has that text.", NULL);
    return json_with(json_copy((json_t *)link), JSON_MEMBERS({"items", items}, {"replaces", NULL}));
}

static json_t *link_typed(const struct prompt *prompt) {
    if (json_is_array(json_object_get(prompt->link, "items")))
        return sheet_matching(prompt->link, prompt->text);
    return json_with(
        link_with(prompt->link, prompt->flag, prompt->text),
        JSON_MEMBERS({"replaces", json_boolean(is_true_at(prompt->link, "replaces"))}));
}

void prompt_press(struct browser *browser, int press) {
    struct prompt *prompt = &browser->prompt;
    size_t length = strlen(prompt->text);
    if (press == PRESS_ENTER || press == PRESS_ESCAPE || press == CONTROL('C')) {
        json_t *link = press == PRESS_ENTER && length ? link_typed(prompt) : NULL;
        json_decref(prompt->link);
        *prompt = (struct prompt){0};
        if (link)
            browser_go(browser, link);
    } else if (press == PRESS_BACKSPACE) {
        while (length && (prompt->text[--length] & 0xC0) == 0x80)
            continue;
        prompt->text[length] = '\0';
    } else if (press == CONTROL('U')) {
        prompt->text[0] = '\0';
    } else if (press >= ' ' && press <= UINT8_MAX && length + 1 < sizeof prompt->text) {
        prompt->text[length] = (char)press;
        prompt->text[length + 1] = '\0';
    }
}
