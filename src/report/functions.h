/* The SQL functions that reports' queries may use:
 *     matches(pattern, text)  as the filters do; true for a NULL pattern
 *     is_named(globs, text)   whether one of the patterns, parted by |, matches the whole text
 *     folded(text)            in one case, as in fold.h
 *     tier(class)             whose code it is: 1 the application's, 2 a library's, 3 plumbing
 *     thread_state(id)        "WAITING" and so on
 *     size_text(bytes)        in human units
 *     duration_text(ns)       likewise
 *     shell_word(text)        quoted for a shell, if it needs to be
 *     value_text(type, value) a value as `fields` gives it, in the words of value_text.h
 *     jar_of(class_id)        its jar, as --jars names it
 *     object_named(text)      the id in the text, or that of the largest class of that name
 *     stable_name(name)       see format/names.h */
#pragma once

#include "objects/objects.h"

bool register_report_functions(struct objects *objects, struct error *err);
