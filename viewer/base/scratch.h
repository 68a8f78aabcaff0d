/* Scratch files. */
#pragma once

#include "base/error.h"
#include "os/file.h"

/* For messages. */
#define PROF_SCRATCH_NAME "a file in the cache directory"

/* A file with no name in the cache directory. */
gboolean prof_open_scratch(struct prof_file *file, GError **error);
