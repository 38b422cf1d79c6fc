/* Writes a sample to stdout, or lists the samples that a target starts from. */
#include "exercise_web.h"
#include "samples.h"

int main(int argc, char **argv) {
    if (argc == 2 && strncmp(argv[1], "request-", 8) == 0)
        return fputs(keep(web_seed(strtoul(argv[1] + 8, NULL, 10))), stdout) < 0;
    if (argc == 2) {
        struct sample_file sample = sample_named(argv[1]);
        return fwrite(sample.bytes, sample.count, 1, stdout) != 1;
    }
    for (size_t i = 0; i < SAMPLES; i++)
        printf("%s %s\n", i < BINARY_SAMPLES ? "binary" : "text", sample_names[i]);
    puts("mapping shop.map");
    puts("mcp mcp.ndjson");
    char *seed;
    for (size_t i = 0; (seed = web_seed(i)); i++, free(seed))
        printf("web request-%zu\n", i);
    return 0;
}
