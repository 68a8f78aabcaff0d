#include "gui/widgets/actions.h"

#include "base/words.h"
#include "format/text.h"

#include <adwaita.h>

gboolean prof_action_is_on(GActionMap *actions, const char *name)
{
    g_autoptr(GVariant) state = g_action_get_state(g_action_map_lookup_action(actions, name));
    return g_variant_get_boolean(state);
}

void prof_enable_action(GActionMap *actions, const char *name, gboolean is_enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, name)),
                                is_enabled);
}

typedef struct {
    GCallback fill;
    gpointer data;
} Filler;

static void call_filler(GtkMenuButton *button G_GNUC_UNUSED, gpointer filler)
{
    ((void (*)(gpointer))((Filler *)filler)->fill)(((Filler *)filler)->data);
}

void prof_before_popup(GtkMenuButton *button, GCallback fill, gpointer data)
{
    gtk_menu_button_set_create_popup_func(button, call_filler,
                                          g_memdup2(&(Filler){fill, data}, sizeof(Filler)), g_free);
}

char *prof_dup_menu_label(const char *text)
{
    char fitted[80];
    g_autofree char *printable = prof_printable(text);
    prof_text_copy(fitted, sizeof fitted, printable);
    GString *label = g_string_new(fitted);
    g_string_replace(label, "_", "__", 0);
    return g_string_free(label, FALSE);
}

void prof_append_switch(GMenu *menu, GActionMap *actions, const char *name, const char *label,
                        gboolean is_on, GCallback change_state, gpointer data)
{
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful(name, NULL, g_variant_new_boolean(is_on));
    g_signal_connect(action, "change-state", change_state, data);
    g_action_map_add_action(actions, G_ACTION(action));
    g_autofree char *full_name = g_strconcat("view.", name, NULL);
    g_autofree char *own_label = prof_dup_menu_label(label);
    g_menu_append(menu, own_label, full_name);
}

void prof_toast(gpointer widget, const char *text)
{
    GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
    g_autofree char *markup = g_markup_escape_text(text, -1);
    if (overlay)
        adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay),
                                    g_object_new(ADW_TYPE_TOAST, "title", markup, "timeout",
                                                 strlen(text) > 30 ? 6 : 2, NULL));
}

gboolean prof_read_duration_entry(GtkWidget *entry, double *ns)
{
    g_autofree char *text =
        g_strdelimit(g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry)))), ",", '.');
    g_autofree char *with_unit = g_strconcat(text, "ms", NULL);
    *ns = 0;
    gboolean is_good =
        !*text || prof_parse_duration(text, ns) || prof_parse_duration(with_unit, ns);
    (is_good ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(entry, "error");
    return is_good;
}

void prof_name_controls(GtkWidget *widget)
{
    const char *tip = gtk_widget_get_tooltip_text(widget);
    if (tip && !GTK_IS_LABEL(widget)) {
        /* Less the key that it ends in. */
        const char *key = g_strrstr(tip, " (");
        g_autofree char *name = key ? g_strndup(tip, (gsize)(key - tip)) : g_strdup(tip);
        GtkWidget *inner = GTK_IS_MENU_BUTTON(widget) || GTK_IS_DROP_DOWN(widget)
                               ? gtk_widget_get_first_child(widget)
                               : widget;
        gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                       -1);
        gtk_accessible_update_property(GTK_ACCESSIBLE(inner), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                       -1);
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        prof_name_controls(child);
}
