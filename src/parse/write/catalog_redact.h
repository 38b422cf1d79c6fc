/* Takes out of a catalog all that is neither a name nor a profile. */
#pragma once

#include "parse/catalog.h"

#define REDACTED_THREAD "<thread %u>" /* with its serial */
#define REDACTED_GROUP "<redacted>"

/* Servers put a request's user or URL in the name of its thread, so such a name is a value. */
struct kept_names {
    bool threads, groups;
};

/* Whether the JVM or our agent gives a thread or a group this name, which then tells nothing. */
bool is_jvm_thread_name(const char *name);

/* `name_ids` are the strings that the heap uses. */
bool catalog_redact(struct catalog *catalog, const u64_vec *name_ids, struct kept_names names,
                    struct error *err);
