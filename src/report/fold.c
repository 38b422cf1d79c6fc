#include "report/fold.h"

#include <string.h>
#include <utf8proc.h>

/* Going by way of the capital makes both of Greek's small sigmas one. */
char *fold_case(byte_vec *folded, const char *text, struct error *err) {
    const uint8_t *in = (const uint8_t *)text, *end = in + strlen(text);
    folded->count = 0;
    if (!VEC_RESERVE(*folded, 2 * (size_t)(end - in) + 1, err))
        return NULL;
    uint8_t *out = folded->items;
    while (in < end) {
        int32_t code;
        ptrdiff_t bytes = *in < 0x80 ? 0 : utf8proc_iterate(in, end - in, &code);
        if (bytes > 0)
            out += utf8proc_encode_char(utf8proc_tolower(utf8proc_toupper(code)), out);
        else
            *out++ = (uint8_t)(*in >= 'A' && *in <= 'Z' ? *in - 'A' + 'a' : *in);
        in += bytes > 0 ? bytes : 1;
    }
    *out = '\0';
    return (char *)folded->items;
}
