/* The target `mcp`: lines from a client. The server reads the folder that FUZZ_FOLDER names. */
#include "explore/mcp_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    const char *folder = getenv("FUZZ_FOLDER");
    if (!count || (folder && exercise_mcp(folder, bytes, count) >= 0))
        return 0;
    fprintf(stderr, "FAILED: %s\n", folder ? "it sent a wrong line" : "FUZZ_FOLDER is not set");
    abort();
}
