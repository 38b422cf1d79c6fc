#pragma once

#ifdef __APPLE__
#define CONSTANTS_SECTION "__TEXT,__const"
#else
#define CONSTANTS_SECTION ".rodata"
#endif

/* Defines `name` as the content of a source file, with a NUL after it. The path is relative to
 * src/, and the Makefile makes the object depend on the file. */
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection " CONSTANTS_SECTION "\n" #name ":\n.incbin \"src/" path                  \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __asm__(#name) __attribute__((visibility("hidden")))
