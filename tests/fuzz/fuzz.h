/* What libFuzzer calls. It begins with the first, and gives each input to the second. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes an empty folder, which becomes the runtime and the cache directory, and is removed at exit.
 * Lends its path. */
const char *fuzz_make_folder(void);
