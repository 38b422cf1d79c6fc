/* What must hold for any bytes that hprof-mcp is sent. Its fuzzer uses this too. */
#pragma once

#include <string.h>

#include "explore/mcp/session.h"

static inline bool is_sound_message(const json_t *message) {
    const char *version = json_string_value(json_object_get(message, "jsonrpc"));
    int kinds = json_is_object(json_object_get(message, "result")) +
                json_is_integer(json_object_get(json_object_get(message, "error"), "code")) +
                json_is_string(json_object_get(message, "method"));
    const json_t *content = json_object_get(json_object_get(message, "result"), "content");
    size_t bytes = json_string_length(json_object_get(json_array_get(content, 0), "text"));
    return version && strcmp(version, "2.0") == 0 && kinds == 1 &&
           (!content || (bytes > 0 && bytes < 64000));
}

/* Returns how many lines came back, or -1 if one was not sound. SQL is off, since it may not end.
 */
static inline int exercise_mcp(const char *folder, const void *bytes, size_t count) {
    struct error err = {0};
    struct mcp_settings settings = {.import.jobs = 1};
    AUTO_FREE char *sent = NULL;
    size_t size = 0;
    FILE *input = fmemopen((void *)bytes, count, "r"), *output = open_memstream(&sent, &size);
    bool ok =
        folders_add(&settings.folders, folder, &err) && mcp_serve(&settings, input, output, &err);
    folders_free(&settings.folders);
    fclose(input);
    fclose(output);
    int lines = 0;
    for (char *rest = sent; ok && rest && rest[0]; lines++) {
        json_auto_t *line = json_loads(strsep(&rest, "\n"), JSON_ALLOW_NUL, NULL);
        ok = rest && (json_array_size(line) || is_sound_message(line));
        for (size_t i = 0; i < json_array_size(line); i++)
            ok = ok && is_sound_message(json_array_get(line, i));
    }
    return ok ? lines : -1;
}
