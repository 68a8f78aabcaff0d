#include "cli/command.h"
#include "reader/write/splice.h"

static char *output;
static gboolean aligns_starts;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The capture to write", "FILE"},
    {"align-starts", 0, 0, G_OPTION_ARG_NONE, &aligns_starts,
     "Have them all begin together, whenever they were recorded", NULL},
    {0},
};

static int run(const ProfCommand *command, char **operands)
{
    if (!output)
        return prof_say_usage(command, "name the file to write with -o");
    g_autoptr(GError) error = NULL;
    ProfProgress progress = prof_progress_of_saving("Merging");
    ProfMerge merge = {(const char *const *)operands, aligns_starts};
    return prof_save_with(output, prof_fill_with_merge, &merge, &progress, &error)
               ? prof_say_written(output)
               : prof_say_error(error);
}

const ProfCommand prof_merge_command = {
    .name = "merge",
    .operands = "FILE... -o FILE [--align-starts]",
    .summary = "Put the captures of several processes on one timeline",
    .details =
        "Captures of one machine share its clock. Those of others are placed by their wall clocks.",
    .options = {options},
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .run = run,
};
