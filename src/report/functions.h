/* The SQL functions that reports' queries may use:
 *     matches(pattern, text)  as the filters do; true for a NULL pattern
 *     is_named(globs, text)   whether one of the patterns, parted by |, matches the whole text
 *     is_application(class)   see format/application.h
 *     size_text(bytes)        in human units
 *     duration_text(ns)       likewise
 *     shell_word(text)        quoted for a shell, if it needs to be
 *     stable_name(name)       see format/names.h */
#pragma once

#include "store/sql.h"

bool register_report_functions(sqlite3 *db, struct error *err);
