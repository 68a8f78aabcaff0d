#include "cli/trace.h"

#include "cli/scope.h"

#include <elf.h>
#include <glib/gstdio.h>

static GStrv patterns;
static char *shortest, *kept_report, *library;
static gboolean is_live;

const GOptionEntry prof_trace_options[] = {
    {"trace", 0, 0, G_OPTION_ARG_STRING_ARRAY, &patterns,
     "Time these functions: NAME or NAME@MODULE, with * and ?. A leading ! leaves out. May be "
     "repeated",
     "PATTERN"},
    {0},
};

const GOptionEntry prof_trace_start_options[] = {
    {"trace-min", 0, 0, G_OPTION_ARG_STRING, &shortest, "Leave out traced calls that are shorter",
     "TIME"},
    {"trace-live", 0, 0, G_OPTION_ARG_NONE, &is_live,
     "Listen, and let viewers choose functions to trace", NULL},
    {"trace-report", 0, 0, G_OPTION_ARG_FILENAME, &kept_report,
     "List each function that was traced or refused", "FILE"},
    {0},
};

/* The preset's, and then the user's own. NULL if there are none. */
static char *dup_patterns(void)
{
    static char *none[] = {NULL};
    GStrv preset = prof_get_preset(NULL)->lists[PROF_PRESET_TRACE];
    g_autofree char *first = g_strjoinv(";", preset ? preset : none),
                    *last = g_strjoinv(";", patterns ? patterns : none);
    return *first || patterns ? g_strconcat(first, ";", last, NULL) : NULL;
}

/* Where it is installed, or else where it is built. */
static char *dup_library_path(void)
{
    static const char *const folders[] = {PROF_LIBDIR_FROM_BINDIR, "../libprof/trace"};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL),
                    *home = self ? g_path_get_dirname(self) : NULL;
    for (size_t i = 0; home && i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(home, folders[i], "libprof-trace.so", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

/* Why nothing can be preloaded into it, or NULL. A script is left to its interpreter. */
static const char *check_program(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    gsize size = file ? g_mapped_file_get_length(file) : 0;
    const Elf64_Ehdr *header =
        size >= sizeof *header ? (const Elf64_Ehdr *)g_mapped_file_get_contents(file) : NULL;
    GStatBuf status;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header->e_machine != EM_X86_64 || header->e_ident[EI_CLASS] != ELFCLASS64)
        return "it is not an x86-64 program";
    if (g_stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                       (status.st_mode & S_ISGID && status.st_gid != getgid())))
        return "it runs with raised privileges, so nothing can be preloaded into it";
    Elf64_Phdr segment;
    for (gsize i = 0; i < header->e_phnum && header->e_phoff < size &&
                      (i + 1) * sizeof segment <= size - header->e_phoff;
         i++) {
        memcpy(&segment, (const char *)header + header->e_phoff + i * sizeof segment,
               sizeof segment);
        if (segment.p_type == PT_INTERP)
            return NULL;
    }
    return "it is linked statically, so nothing can be preloaded into it";
}

gboolean prof_trace_is_asked_for(void)
{
    return patterns || shortest || kept_report || is_live;
}

int prof_trace_prepare(const ProfCommand *command, const char *program)
{
    g_autofree char *all = dup_patterns();
    double ns;
    if (!all && !is_live)
        return shortest || kept_report ? prof_say_usage(command, "give --trace or --trace-live too")
                                       : PROF_EXIT_OK;
    if (shortest && (!prof_parse_duration(shortest, &ns) || ns < 1))
        return prof_say_usage(command, "--trace-min takes a time, such as 10us");
    if (shortest)
        shortest = g_strdup_printf("%" G_GINT64_FORMAT "ns", (gint64)ns);
    library = dup_library_path();
    const char *refusal =
        !library ? "this prof was built without libprof-trace.so, which needs x86-64 Linux"
        : strpbrk(library, " :")
            ? "prof is installed under a path with a space or a colon, which LD_PRELOAD cannot hold"
            : check_program(program);
    if (refusal)
        prof_say("cannot trace %s: %s", program, refusal);
    return refusal ? PROF_EXIT_FAILED : PROF_EXIT_OK;
}

GStrv prof_trace_set_environment(GStrv environment, const char *report_path)
{
    if (!library)
        return environment;
    g_autofree char *all = dup_patterns();
    const char *others = g_environ_getenv(environment, "LD_PRELOAD");
    g_autofree char *preload =
        others && *others ? g_strconcat(others, ":", library, NULL) : g_strdup(library);
    /* GCC's AddressSanitizer otherwise refuses to start behind another library. */
    g_autofree char *asan = g_strjoin(":", "verify_asan_link_order=0",
                                      g_environ_getenv(environment, "ASAN_OPTIONS"), NULL);
    const char *const settings[][2] = {
        {"LD_PRELOAD", preload},
        {"ASAN_OPTIONS", asan},
        {"PROF_TRACE", all},
        {"PROF_TRACE_MIN", shortest},
        {"PROF_TRACE_REPORT", report_path ? report_path : kept_report},
        {"PROF_TRACE_LIVE", is_live ? "1" : NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = settings[i][1]
                          ? g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE)
                          : environment;
    return is_live ? g_environ_setenv(environment, "PROF_LISTEN", "1", FALSE) : environment;
}

static void say_outcome(const ProfTracing *tracing)
{
    g_auto(GStrv) complaints = prof_tracing_dup_complaints(tracing);
    for (char **complaint = complaints; *complaint; complaint++)
        prof_say("%s", *complaint);
    if (tracing->n_on > 0)
        prof_say("traced %s", prof_words_counted(tracing->n_on, "function").text);
}

void prof_trace_say_report(const char *report_path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!library || !g_file_get_contents(report_path, &text, NULL, NULL))
        return;
    g_remove(report_path);
    g_autoptr(ProfTracing) tracing = prof_tracing_parse(text);
    say_outcome(tracing);
    if (kept_report && !prof_save_text(kept_report, text, &error))
        prof_say_error(error);
}

gboolean prof_trace_live(ProfConnection *connection)
{
    g_autofree char *all = dup_patterns();
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfTracer) tracer = all ? prof_connection_dup_tracer(connection) : NULL;
    g_autoptr(ProfTracing) tracing =
        tracer ? prof_tracer_ask(tracer, "add", all, NULL, &error) : NULL;
    if (tracing)
        say_outcome(tracing);
    else if (all)
        prof_say("%s",
                 error ? error->message : "the program runs another profiler, which cannot trace");
    /* A preset is of use without its functions. */
    return tracing || !patterns;
}
