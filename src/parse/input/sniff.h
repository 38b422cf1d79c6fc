/* Tells what a stream is by its first bytes, which it leaves unread. */
#pragma once

#include "parse/input/reader.h"

enum file_kind {
    FILE_OTHER,
    FILE_BINARY,
    FILE_TEXT,
    FILE_DALVIK_SNAPSHOT,
    FILE_OLD_PROFILE /* text, once it has been read */
};

/* Log lines may come first; `start` is where they end. */
enum file_kind sniff_dump(struct reader *reader, size_t *start);
bool sniff_is_dump(struct reader *reader);
bool sniff_is_mapping(struct reader *reader);
/* "it is a JFR recording, …" and so on; NULL for what nobody would take for hprof. */
const char *sniff_other(struct reader *reader);
/* The same for what was given as a mapping. */
const char *sniff_other_than_mapping(struct reader *reader);
