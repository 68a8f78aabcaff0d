/* Scratch files. */
#pragma once

#include "base/error.h"
#include "os/file.h"

/* A file with no name in the cache directory. */
gboolean prof_open_scratch(struct prof_file *file, GError **error);
