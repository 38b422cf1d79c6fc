/* Which classes get probes. */
#pragma once

#include "agent/jvm/agent.h"

struct class_patterns {
    char include[OPTION_TEXT_BYTES], exclude[OPTION_TEXT_BYTES];
};

/* `name` has slashes, and `loader` is NULL for the boot loader. */
bool class_is_chosen(JNIEnv *env, const struct class_patterns *patterns, const char *name,
                     jobject loader);
/* Why a chosen class must stay as it is, or NULL. */
const char *class_is_unsafe(const char *name);
