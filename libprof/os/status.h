/* The fields of /proc/self/stat. For this folder only. */
#pragma once

#include "os/file.h"

#include <string.h>

enum {
    PROF_STATUS_SIZE = 1024
};

enum prof_status_field {
    PROF_STATUS_STATE = 3,
    PROF_STATUS_THREADS = 20,
    PROF_STATUS_START = 22,
};

/* Reads the file into `status`, and returns where the field begins, or "". */
static inline const char *prof_process_status(char status[PROF_STATUS_SIZE],
                                              enum prof_status_field field)
{
    prof_file_read_text("/proc/self/stat", status, PROF_STATUS_SIZE);
    /* Field 2 is the name in brackets, which may itself hold anything. */
    const char *at = strrchr(status, ')');
    for (int i = 2; at && i < (int)field; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}
