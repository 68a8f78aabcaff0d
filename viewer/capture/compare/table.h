/* The columns of a report of ProfChanges. */
#pragma once

#include "capture/compare/diff.h"

void prof_changes_add_columns(ProfSheet *sheet);
