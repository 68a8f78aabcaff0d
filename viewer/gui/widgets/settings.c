#include "gui/widgets/settings.h"

#include "view/presets.h"

#define FILE_NAME "viewer"
#define GROUP "window"
#define SOURCE_MAP "source-map"

static GKeyFile *settings;
static gboolean has_changed;
static GStrv given_source_map;

/* A file that cannot be read only costs the layout. */
static GKeyFile *get_settings(void)
{
    settings = settings ? settings : prof_settings_load(FILE_NAME, NULL);
    return settings = settings ? settings : g_key_file_new();
}

static void on_notify(GObject *object, GParamSpec *spec, const char *key)
{
    int value;
    g_object_get(object, spec->name, &value, NULL);
    g_key_file_set_integer(get_settings(), GROUP, key, value);
    has_changed = TRUE;
}

void prof_remember_property(gpointer object, const char *property, const char *key)
{
    g_autoptr(GError) error = NULL;
    int value = g_key_file_get_integer(get_settings(), GROUP, key, &error);
    gboolean is_flag =
        G_IS_PARAM_SPEC_BOOLEAN(g_object_class_find_property(G_OBJECT_GET_CLASS(object), property));
    if (!error && value >= 0 && value <= G_MAXINT16)
        g_object_set(object, property, is_flag ? value != 0 : value, NULL);
    g_autofree char *signal = g_strconcat("notify::", property, NULL);
    g_signal_connect(object, signal, G_CALLBACK(on_notify), (gpointer)key);
}

static void on_divider_moved(GObject *paned, GParamSpec *spec, const char *key)
{
    gboolean is_set;
    g_object_get(paned, "position-set", &is_set, NULL);
    if (is_set)
        on_notify(paned, spec, key);
}

void prof_remember_divider(GtkPaned *paned, const char *key)
{
    int position = g_key_file_get_integer(get_settings(), GROUP, key, NULL);
    if (position > 0)
        gtk_paned_set_position(paned, position);
    g_signal_connect(paned, "notify::position", G_CALLBACK(on_divider_moved), (gpointer)key);
}

GStrv prof_recall_list(const char *key)
{
    return g_key_file_get_string_list(get_settings(), GROUP, key, NULL, NULL);
}

void prof_remember_list(const char *key, GStrv list)
{
    g_key_file_set_string_list(get_settings(), GROUP, key, (const char *const *)list,
                               list ? g_strv_length(list) : 0);
    has_changed = TRUE;
}

void prof_settings_flush(void)
{
    if (has_changed)
        prof_settings_save(FILE_NAME, settings, NULL);
    has_changed = FALSE;
    g_clear_pointer(&settings, g_key_file_unref);
}

void prof_set_source_map(GStrv entries)
{
    g_strfreev(given_source_map);
    given_source_map = g_strdupv(entries);
}

static GStrv join(GStrv first, GStrv second)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (first)
        g_strv_builder_addv(all, (const char **)first);
    if (second)
        g_strv_builder_addv(all, (const char **)second);
    return g_strv_builder_end(all);
}

void prof_extend_source_map(const char *entry)
{
    g_auto(GStrv) before = prof_recall_list(SOURCE_MAP);
    g_auto(GStrv) all = join((char *[]){(char *)entry, NULL}, before);
    prof_remember_list(SOURCE_MAP, all);
}

GStrv prof_dup_source_map(void)
{
    g_auto(GStrv) own = prof_recall_list(SOURCE_MAP);
    return join(given_source_map, own);
}
