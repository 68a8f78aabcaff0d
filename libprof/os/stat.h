/* The fields of a stat file under /proc. For this folder only. */
#pragma once

#include <string.h>

enum {
    PROF_STAT_SIZE = 1024
};

enum prof_stat_field {
    PROF_STAT_STATE = 3,
    PROF_STAT_THREADS = 20,
    PROF_STAT_START = 22,
    PROF_STAT_CORE = 39,
};

/* Where the field begins, or "". */
static inline const char *prof_stat_field(const char *status, enum prof_stat_field field)
{
    /* Field 2 is the name in brackets, which may itself hold anything. */
    const char *at = strrchr(status, ')');
    for (int i = 2; at && i < (int)field; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}
