#include "trial.h"

#include "draw/timeline.h"
#include "os/directory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static double read_children_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

Usage run_workload(const char *name, long size, const char *path)
{
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PROF_OUTPUT", path ? path : "", TRUE);
    g_autofree char *size_word = g_strdup_printf("%ld", size), *printed = NULL;
    if (path)
        prof_file_remove(path);
    double before = read_children_seconds();
    int status;
    if (!g_spawn_sync(NULL, (char *[]){"workloads", (char *)name, size_word, NULL}, environment,
                      G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL, &status, NULL) ||
        status != 0)
        g_error("the workload %s has failed", name);
    return (Usage){read_children_seconds() - before, g_ascii_strtod(printed, NULL)};
}

void run_apart(void (*func)(const char *path, void *result), const char *path, void *result,
               size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        func(path, shared);
        _exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    if (status != 0)
        g_error("a trial of %s has failed", path);
    memcpy(result, shared, size);
    munmap(shared, size);
}

double seconds_since(int64_t before_ns)
{
    return (double)(read_ns(CLOCK_MONOTONIC) - before_ns) / 1e9;
}

void forget_indexes(void)
{
    char directory[PROF_PATH_SIZE];
    if (prof_directory_find(PROF_DIRECTORY_CACHE, directory) == 0)
        prof_directory_prune(directory, ".index", 0, 0);
}

ProfCapture *load(const char *path)
{
    g_autoptr(GError) error = NULL;
    ProfCapture *capture = prof_capture_open(path, &error);
    if (!capture || !prof_capture_load(capture, NULL, &error))
        g_error("%s", error->message);
    return capture;
}

Screen *screen_new(ProfCapture *capture)
{
    Screen *screen = g_new(Screen, 1);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 1920, 1080);
    prof_view_init(&screen->view, prof_layout_new(capture));
    screen->view.width = 1920;
    screen->view.height = 1080;
    screen->scene =
        (ProfScene){cairo_create(surface), prof_painter_new(NULL), capture, .view = &screen->view};
    cairo_surface_destroy(surface);
    return screen;
}

void screen_free(Screen *screen)
{
    cairo_destroy(screen->scene.cr);
    prof_painter_free(screen->scene.painter);
    prof_layout_free(screen->view.layout);
    g_free(screen);
}

double screen_draw(Screen *screen)
{
    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    screen->scene.budget_us = PROF_FRAME_BUDGET_US;
    screen->scene.is_rough = FALSE;
    prof_draw_timeline(&screen->scene);
    return seconds_since(before_ns) * 1e3;
}

static void draw_until_sharp(Screen *screen, GArray *draws_ms, GArray *views_ms)
{
    double view_ms = 0;
    do {
        double ms = screen_draw(screen);
        g_array_append_val(draws_ms, ms);
        view_ms += ms;
    } while (screen->scene.is_rough);
    g_array_append_val(views_ms, view_ms);
}

void screen_tour(Screen *screen, double share, GArray *draws_ms, GArray *views_ms)
{
    ProfView *view = &screen->view;
    ProfCapture *capture = screen->scene.capture;
    for (prof_view_fit_all(view, capture); view->visible_ns > 1000;
         prof_view_zoom(view, capture, 1.4, share * view->width)) {
        for (int step = 0; step < 4; step++) {
            draw_until_sharp(screen, draws_ms, views_ms);
            view->from_ns += view->visible_ns / (step < 2 ? 20 : -20);
        }
    }
}
