/* What the widgets' commands and controls share. A capture's actions are all in one map, "view". */
#pragma once

#include <gtk/gtk.h>

/* Defines the function of a GActionEntry whose data is a `Type`, with `self` and `parameter`. */
#define PROF_ACTION(name, Type)                                                               \
    static void name##_on(struct _##Type *self, GVariant *parameter);                         \
    static void name(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter, gpointer self) \
    {                                                                                         \
        name##_on(self, parameter);                                                           \
    }                                                                                         \
    static void name##_on(struct _##Type *self, GVariant *parameter G_GNUC_UNUSED)

gboolean prof_action_is_on(GActionMap *actions, const char *name);
void prof_enable_action(GActionMap *actions, const char *name, gboolean is_enabled);

/* Adds a check mark to a menu, and an action for it. The label may be any text of the user's. */
void prof_append_switch(GMenu *menu, GActionMap *actions, const char *name, const char *label,
                        gboolean is_on, GCallback change_state, gpointer data);

/* Calls `fill` with `data` each time, just before the menu opens. */
void prof_before_popup(GtkMenuButton *button, GCallback fill, gpointer data);

/* A menu takes an underscore for a mnemonic. */
char *prof_dup_menu_label(const char *text);

/* A short notice at the foot of the widget's window. It is plain text. */
void prof_toast(gpointer widget, const char *text);

/* Empty is 0, and a bare number is milliseconds. An entry with anything else turns red. */
gboolean prof_read_duration_entry(GtkWidget *entry, double *ns);

/* Gives each control below a widget that shows no words the name that its tooltip has. */
void prof_name_controls(GtkWidget *widget);
