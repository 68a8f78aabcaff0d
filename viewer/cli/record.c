#include "cli/causes.h"
#include "cli/keeper.h"
#include "cli/scope.h"
#include "cli/trace.h"

static char *output;
static gboolean waits;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The capture to write", "FILE"},
    {"wait", 0, 0, G_OPTION_ARG_NONE, &waits,
     "Hold the program at its start until a viewer connects", NULL},
    {0},
};

/* The latest rule that matches wins, so the user's own come last. */
static GStrv enable_groups(GStrv environment, GStrv groups)
{
    if (!groups)
        return environment;
    g_autoptr(GString) rules = g_string_new("@?*=off");
    for (char **group = groups; *group; group++)
        if (**group)
            g_string_append_printf(rules, ",@%s=as-declared", *group);
    const char *own = g_environ_getenv(environment, "PROF_STATUS");
    if (own && *own)
        g_string_append_printf(rules, ",%s", own);
    return g_environ_setenv(environment, "PROF_STATUS", rules->str, TRUE);
}

static int run(const ProfCommand *command, char **operands)
{
    if (!output)
        return prof_say_usage(command, "name the file to write with -o");
    if (!prof_check_causes_option(command))
        return PROF_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (!prof_check_writable(output, &error))
        return prof_say_error(error);

    if (!prof_get_preset(NULL))
        return PROF_EXIT_FAILED;
    int status = prof_trace_prepare(command, operands[0]);
    if (status != PROF_EXIT_OK)
        return status;
    g_auto(GStrv) environment =
        enable_groups(g_get_environ(), prof_get_preset(NULL)->lists[PROF_PRESET_GROUPS]);
    environment = prof_causes_set_environment(environment, operands[0], TRUE);
    if (waits)
        environment = g_environ_setenv(environment, "PROF_WAIT", "1", TRUE);
    return prof_keeper_record(output, operands, environment);
}

const ProfCommand prof_record_command = {
    .name = "record",
    .operands = "-o FILE [--wait] [--causes LIST] [--trace PATTERN] -- COMMAND...",
    .summary = "Run a command and record it from start to exit",
    .details =
        "A program with no marks is recorded too, by its samples and waits. If it starts\n"
        "others, they are all in the capture. Those that outlive the command, as daemons do,\n"
        "keep files beside it. prof exits with the command's status.",
    .options = {options, prof_causes_options, prof_trace_options, prof_trace_start_options,
                prof_preset_options},
    .takes_command = TRUE,
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .run = run,
};
