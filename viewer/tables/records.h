/* The rows of a table that has each record of a kind, in order of time. */
#pragma once

#include "tables/report.h"

typedef struct {
    ProfRow row;
    ProfPlace place;
} ProfRecordRow;
