#include "cli/command.h"

#include "capture/words.h"
#include "draw/layout.h"
#include "draw/overview.h"
#include "draw/picture.h"

enum {
    NARROWEST = 200,
    LOWEST = PROF_OVERVIEW_HEIGHT + 40,
    USUAL_MOST_HEIGHT = 4000,
};

static char *output, *from, *to;
static int width = 1600, height, scale = 1;
static gboolean is_dark;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The picture: a .png or .svg file", "FILE"},
    {"from", 0, 0, G_OPTION_ARG_STRING, &from, "Begin here, such as 1.5s or 250ms", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_STRING, &to, "End here", "TIME"},
    {"width", 0, 0, G_OPTION_ARG_INT, &width, "Width in pixels (1600)", "N"},
    {"height", 0, 0, G_OPTION_ARG_INT, &height, "Height in pixels (what the threads need)", "N"},
    {"scale", 0, 0, G_OPTION_ARG_INT, &scale, "Draw N pixels for each, from 1 to 4", "N"},
    {"dark", 0, 0, G_OPTION_ARG_NONE, &is_dark, "Use dark colours", NULL},
    {0},
};

static gboolean has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static int render(ProfCapture *capture, double from_ns, double to_ns)
{
    ProfView view;
    prof_view_init(&view);
    prof_view_fit_all(&view, capture);
    if (from && from_ns >= view.span_ns) {
        prof_say("--from %s is past the end of the capture, which lasts %s", from,
                 prof_words_duration(view.span_ns).text);
        return PROF_EXIT_FAILED;
    }
    view.span_ns = (to ? to_ns : view.span_ns) - from_ns;
    view.from_ns = from_ns;
    view.width = width;

    double needed = prof_layout_height(capture);
    view.height = height ? height - PROF_OVERVIEW_HEIGHT : MIN(needed, USUAL_MOST_HEIGHT);
    if (!height && view.height < needed)
        prof_say("the picture shows only the first threads and plots; --height gives it more room");

    g_autoptr(GError) error = NULL;
    ProfPictureFormat format = has_extension(output, ".svg") ? PROF_PICTURE_SVG : PROF_PICTURE_PNG;
    return prof_picture_save(capture, &view, is_dark, scale, format, output, &error)
               ? PROF_EXIT_OK
               : prof_say_error(error);
}

static int run(const ProfCommand *command, char **operands)
{
    if (!output || !(has_extension(output, ".png") || has_extension(output, ".svg")))
        return prof_say_usage(command, "name a .png or .svg file with -o");
    if (scale < 1 || scale > 4)
        return prof_say_usage(command, "--scale is from 1 to 4");
    int most = PROF_PICTURE_MOST_PIXELS / scale;
    if (width < NARROWEST || width > most)
        return prof_say_usage(command, "--width is from %d to %d", NARROWEST, most);
    if (height && (height < LOWEST || height > most))
        return prof_say_usage(command, "--height is from %d to %d", LOWEST, most);
    double from_ns = 0, to_ns = 0;
    if ((from && !prof_parse_duration(from, &from_ns)) || (to && !prof_parse_duration(to, &to_ns)))
        return prof_say_usage(
            command,
            "a time is a number and one of ns, us, ms or s, as in 1.5s, and is under 30 years");
    if (to && to_ns < from_ns + 1)
        return prof_say_usage(command, "--to must be later than --from");

    g_autoptr(GError) error = NULL;
    if (!prof_check_writable(output, &error))
        return prof_say_error(error);
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    return capture ? render(capture, from_ns, to_ns) : PROF_EXIT_FAILED;
}

const ProfCommand prof_render_command = {
    .name = "render",
    .operands = "FILE -o PICTURE.png|svg",
    .summary = "Draw a capture's timeline as a picture",
    .details = "Times count from the beginning of the capture.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
