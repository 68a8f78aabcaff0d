/* What the formats that are lists of stacks share. */
#pragma once

#include "formats/format.h"
#include "tables/tree.h"

/* Top-down, of the whole capture. NULL if it fails. */
ProfReport *prof_output_dup_tree(const ProfOutput *output, ProfStacks stacks,
                                 const ProfProgress *progress, GError **error);

/* For an export that has found none of what it was asked for. Returns FALSE. */
gboolean prof_output_fail_on_no_stacks(const ProfOutput *output, GError **error);
