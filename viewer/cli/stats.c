#include "cli/command.h"

#include "capture/figures.h"
#include "cli/output.h"

#include <stdio.h>

static gboolean as_json, as_csv;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in nanoseconds", NULL},
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV, with times in nanoseconds", NULL},
    {0},
};

static int largest_total_first(gconstpointer left, gconstpointer right)
{
    const ProfDescriptor *a = *(ProfDescriptor *const *)left;
    const ProfDescriptor *b = *(ProfDescriptor *const *)right;
    return (a->stats.total_ns < b->stats.total_ns) - (a->stats.total_ns > b->stats.total_ns);
}

static void print_json(const GPtrArray *sites)
{
    yajl_gen json = prof_json_begin();
    yajl_gen_array_open(json);
    for (guint i = 0; i < sites->len; i++) {
        const ProfDescriptor *site = sites->pdata[i];
        guint64 figures[PROF_FIGURES];
        prof_figures_of(&site->stats, figures);
        yajl_gen_map_open(json);
        prof_json_text(json, "name", site->name);
        prof_json_text(json, "file", site->file);
        prof_json_count(json, "line", site->line);
        for (int figure = 0; figure < PROF_FIGURES; figure++)
            prof_json_count(json, prof_figure_names[figure].key, figures[figure]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    prof_json_finish(json);
}

static void print_csv(const GPtrArray *sites)
{
    printf("name,file,line");
    for (int figure = 0; figure < PROF_FIGURES; figure++)
        printf(",%s", prof_figure_names[figure].key);
    putchar('\n');
    for (guint i = 0; i < sites->len; i++) {
        const ProfDescriptor *site = sites->pdata[i];
        guint64 figures[PROF_FIGURES];
        prof_figures_of(&site->stats, figures);
        prof_csv_text(site->name);
        putchar(',');
        prof_csv_text(site->file);
        printf(",%u", site->line);
        for (int figure = 0; figure < PROF_FIGURES; figure++)
            printf(",%" G_GUINT64_FORMAT, figures[figure]);
        putchar('\n');
    }
}

static void print_table(const GPtrArray *sites)
{
    ProfTable *table = prof_table_new("lrrrrrrrl");
    const char *cells[PROF_FIGURES + 2] = {"Name", [PROF_FIGURES + 1] = "Location"};
    for (int figure = 0; figure < PROF_FIGURES; figure++)
        cells[1 + figure] = prof_figure_names[figure].title;
    prof_table_add(table, cells);

    for (guint i = 0; i < sites->len; i++) {
        const ProfDescriptor *site = sites->pdata[i];
        guint64 figures[PROF_FIGURES];
        ProfWords words[PROF_FIGURES];
        prof_figures_of(&site->stats, figures);
        for (ProfFigure figure = 0; figure < PROF_FIGURES; figure++) {
            words[figure] = prof_figure_words(figure, figures[figure]);
            cells[1 + figure] = words[figure].text;
        }
        g_autofree char *location = prof_descriptor_dup_location(site, FALSE);
        cells[0] = site->name;
        cells[PROF_FIGURES + 1] = location;
        prof_table_add(table, cells);
    }
    prof_table_finish(table);
}

static int run(const ProfCommand *command, char **operands)
{
    if (as_json && as_csv)
        return prof_say_usage(command, "give --json or --csv, not both");
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    if (!capture)
        return PROF_EXIT_FAILED;

    g_autoptr(GPtrArray) sites = prof_capture_dup_sites(capture);
    g_ptr_array_sort(sites, largest_total_first);
    if (as_json)
        print_json(sites);
    else if (as_csv)
        print_csv(sites);
    else if (sites->len > 0)
        print_table(sites);
    else if (!prof_capture_is_empty(capture))
        prof_say("%s: No block both begins and ends in the capture.", operands[0]);
    return PROF_EXIT_OK;
}

const ProfCommand prof_stats_command = {
    .name = "stats",
    .operands = "FILE [--json | --csv]",
    .summary = "Print each site's count and times, largest total first",
    .details = "Self time is a block's own, without its children's. The median is within 1%, and\n"
               "the other figures are exact. Unfinished blocks are left out.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
