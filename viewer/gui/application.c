#include "gui/application.h"

#include "resources.h"

static void on_startup(GtkApplication *application)
{
    static const struct {
        const char *action, *keys[2];
    } accelerators[] = {
        {"win.open", {"<Control>o"}},     {"win.save", {"<Control>s"}},
        {"win.record", {"<Control>r"}},   {"win.close-capture", {"<Control>w"}},
        {"window.close", {"<Control>q"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(application, accelerators[i].action,
                                              accelerators[i].keys);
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
