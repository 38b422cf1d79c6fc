/* How a frame of a CPU sample was running. */
#pragma once

enum frame_kind { FRAME_UNKNOWN, FRAME_INTERPRETED, FRAME_COMPILED, FRAME_INLINED, FRAME_NATIVE };
enum { FRAME_KINDS = FRAME_NATIVE + 1 };

/* Files and databases have a letter for each frame of a stack. The frames that its plain trace
 * lacks, those of libraries and of the JVM's stubs, have one of their own. */
#define FRAME_LETTERS "uicln"
enum { EXTRA_FRAME_LETTER = 'x' };

static inline enum frame_kind frame_kind_of(char letter) {
    for (enum frame_kind kind = FRAME_INTERPRETED; kind <= FRAME_NATIVE; kind++)
        if (FRAME_LETTERS[kind] == letter)
            return kind;
    return letter == EXTRA_FRAME_LETTER ? FRAME_NATIVE : FRAME_UNKNOWN;
}

static inline const char *frame_kind_name(enum frame_kind kind) {
    static const char *const names[] = {"unknown", "interpreted", "compiled", "inlined", "native"};
    return names[kind];
}
