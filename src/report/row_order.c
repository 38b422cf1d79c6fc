#include "report/row_order.h"

#include <string.h>

#include "base/sort.h"

void row_order_free(struct row_order *order) {
    VEC_FREE(order->keys);
    VEC_FREE(order->texts);
}

/* A double's bits are in its order, once those of a negative one are turned over. */
static uint64_t bits_in_order(double number) {
    uint64_t bits;
    number = number == 0 ? 0 : number; /* there is a negative zero */
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* Whether a value is spelled as "-1.5", or as "1,024 items". */
static bool read_number(const char *text, struct row_key *key) {
    char digits[64], *end = digits;
    const char *unit = text + strspn(text, "0123456789,");
    bool is_size = strcmp(unit, " item") == 0 || strcmp(unit, " items") == 0;
    size_t length = is_size ? (size_t)(unit - text) : strspn(text, "0123456789+-.eE");
    if (!length || length >= sizeof digits || (!is_size && text[length]))
        return false;
    for (size_t i = 0; i < length; i++)
        if (text[i] != ',')
            *end++ = text[i];
    *end = '\0';
    long double exact = strtold(digits, &end);
    double near = (double)exact;
    key->number = bits_in_order(near);
    key->rest = (int16_t)(near > -0x1p64 && near < 0x1p64 ? exact - near : 0);
    return !*end;
}

void row_order_add(struct row_order *order, const json_t *row, struct error *err) {
    const json_t *value = json_object_get(row, order->by->name);
    const char *text = json_string_value(value);
    struct row_key key = {.place = order->keys.count, .is_text = text && order->by->type != COL_ID};
    if (value && !json_is_null(value))
        key.sign = order->ascends ? 1 : -1;
    if (key.is_text && order->by->flags & IS_VALUE && read_number(text, &key))
        key.is_text = false;
    else if (key.is_text)
        key.text_at = order->texts.count;
    else
        key.number = text ? strtoull(text, NULL, 16)
                          : bits_in_order(json_number_value(value) + json_is_true(value));
    if (!key.is_text || bytes_append(&order->texts, text, strlen(text) + 1, err))
        (void)VEC_PUSH(order->keys, err, key);
}

static int compare_keys(const void *left, const void *right) {
    const struct row_key *a = left, *b = right;
    int order = a->is_text != b->is_text ? a->is_text - b->is_text
                : a->is_text             ? strcmp(a->text, b->text)
                : a->number != b->number ? compare_u64(a->number, b->number)
                                         : a->rest - b->rest;
    order = !a->sign || !b->sign ? !a->sign - !b->sign : a->sign * order;
    return order ? order : compare_u64(a->place, b->place);
}

void row_order_sort(struct row_order *order) {
    for (size_t i = 0; i < order->keys.count; i++) {
        struct row_key *key = &order->keys.items[i];
        if (key->is_text)
            key->text = (const char *)order->texts.items + key->text_at;
    }
    VEC_SORT(order->keys, compare_keys);
}
