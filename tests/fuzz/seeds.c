/* Writes a sample to stdout, or lists the samples that a target starts from. */
#include "samples.h"

int main(int argc, char **argv) {
    if (argc == 2) {
        struct sample_file sample = sample_named(argv[1]);
        return fwrite(sample.bytes, sample.count, 1, stdout) != 1;
    }
    for (size_t i = 0; i < SAMPLES; i++)
        printf("%s %s\n", i < BINARY_SAMPLES ? "binary" : "text", sample_names[i]);
    puts("mapping shop.map");
    puts("mcp mcp.ndjson");
    return 0;
}
