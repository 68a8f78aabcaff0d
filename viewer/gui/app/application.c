#include "gui/app/application.h"

#include "base/self_profile.h"
#include "resources.h"

#ifdef PROF_SELF_PROFILE
/* All that the main loop does between two waits is one top-level block, and so one frame: how long
 * the window did not answer. */
static gint poll_between_blocks(GPollFD *descriptors, guint n, gint timeout_ms)
{
    static gboolean is_in_block;
    if (is_in_block)
        PROF_END();
    gint n_ready = g_poll(descriptors, n, timeout_ms);
    PROF_BEGIN("main loop");
    is_in_block = TRUE;
    return n_ready;
}
#endif

static void on_startup(void)
{
#ifdef PROF_SELF_PROFILE
    g_main_context_set_poll_func(NULL, poll_between_blocks);
#endif
    gtk_window_set_default_icon_name("org.prof.Viewer");
}

AdwApplication *prof_application_new(void)
{
    g_set_application_name("Prof");
    prof_register_resource();
    AdwApplication *application = adw_application_new("org.prof.Viewer", G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    return application;
}
