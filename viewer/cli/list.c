#include "cli/command.h"

#include "formats/json.h"
#include "reader/open/programs.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
    {0},
};

static void print_json(const GPtrArray *programs)
{
    yajl_gen json = prof_json_begin(stdout, TRUE);
    yajl_gen_array_open(json);
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        yajl_gen_map_open(json);
        prof_json_count(json, "pid", program->process_id);
        prof_json_text(json, "program", program->name);
        prof_json_flag(json, "died", program->remains != NULL);
        if (program->address)
            prof_json_text(json, "address", program->address);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    prof_json_finish(json);
}

static void print_table(const GPtrArray *programs)
{
    ProfTextTable *table = prof_text_table_new("rll");
    prof_text_table_add(table, (const char *[]){"PID", "Program", "Address"});
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, program->process_id);
        prof_text_table_add(table,
                            (const char *[]){id, program->name,
                                             program->address ? program->address
                                             : program->has_ring
                                                 ? "(died; prof capture saves its flight recorder)"
                                                 : "(died; prof capture saves its records)"});
    }
    prof_text_table_finish(table, stdout);
}

static int run(const ProfCommand *command G_GNUC_UNUSED, char **operands G_GNUC_UNUSED)
{
    prof_programs_prune();
    g_autoptr(GPtrArray) programs = prof_programs_list();
    if (as_json)
        print_json(programs);
    else if (programs->len > 0)
        print_table(programs);
    else
        prof_say("no program of yours is listening. Start one with PROF_LISTEN=1");
    g_auto(GStrv) removals = prof_programs_dup_removals();
    for (char **removal = removals; *removal; removal++)
        prof_say("%s", *removal);
    return PROF_EXIT_OK;
}

const ProfCommand prof_list_command = {
    .name = "list",
    .operands = "[--json]",
    .summary = "List your programs that wait for a viewer, or died with unsaved records",
    .details = "A program waits if it was started with PROF_LISTEN=1, or calls prof_listen().",
    .options = {options},
    .run = run,
};
