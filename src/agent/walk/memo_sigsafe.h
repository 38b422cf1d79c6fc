/* Remembers what took system calls to find out. All handlers share it with no lock: an entry
 * carries a hash of its key and its value, so one that is half written or has another key is a
 * miss. */
#pragma once

#include "base/common.h"

enum memo_topic { MEMO_BLOB_NAME, MEMO_METHOD, MEMO_POSITION, MEMO_SCOPE };

struct memo_key {
    enum memo_topic topic;
    uint64_t address;
    uint32_t version; /* tells apart what has been at that address */
};

struct memo_value {
    uint64_t first, second;
};

bool memo_get_sigsafe(struct memo_key key, struct memo_value *value);
void memo_put_sigsafe(struct memo_key key, struct memo_value value);
