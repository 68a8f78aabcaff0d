/* The options by which commands sort and print a report. */
#pragma once

#include "cli/command.h"
#include "tables/report.h"

/* --sort, --reverse, --top, --json and --csv. */
extern const GOptionEntry prof_listing_options[];

/* Before any file is read. FALSE once it has said what is wrong. */
gboolean prof_check_listing_options(const ProfCommand *command);

/* `hidden_columns` may be NULL. Returns the exit status. */
int prof_print_report(const ProfCommand *command, ProfReport *report, GStrv hidden_columns);
