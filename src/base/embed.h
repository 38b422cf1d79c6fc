#pragma once

/* Defines `name` as the content of a source file, with a NUL after it. The path is relative to
 * src/, and the Makefile makes the object depend on the file. ELF assemblers only. */
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"src/" path "\"\n.byte 0\n.popsection");   \
    extern const char(name)[] __attribute__((visibility("hidden")))
