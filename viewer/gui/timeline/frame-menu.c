#include "gui/timeline/frame-menu.h"

#include "gui/widgets/actions.h"
#include "reader/query/frame_choice.h"

enum {
    MOST_OFFERED = 12 /* of each kind */
};

struct _ProfFrameMenu {
    GtkBox parent;
    GtkMenuButton *button;
    GMenu *menu;
    ProfBusy *busy;

    ProfViewport *viewport;
    GSimpleAction *action; /* its state is the present choice, or "" */
    char *wanted;          /* the same, of the one that is being made */
    guint n_packets;       /* that the capture had when that began */
};

G_DEFINE_FINAL_TYPE(ProfFrameMenu, prof_frame_menu, GTK_TYPE_BOX)

typedef struct {
    ProfCapture *capture;
    char *name;
} Request;

static void free_request(gpointer data)
{
    prof_capture_unref(((Request *)data)->capture);
    g_free(((Request *)data)->name);
    g_free(data);
}

static gpointer choose(gpointer data, const ProfProgress *progress, GError **error)
{
    const Request *request = data;
    return GINT_TO_POINTER(prof_capture_choose_frames(
        request->capture, *request->name ? request->name : NULL, progress, error));
}

static char *dup_choice(ProfFrameMenu *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    const char *choice = prof_capture_get_frames(capture).choice;
    return g_strdup(choice ? choice : "");
}

static void show_choice(gpointer data, gpointer result G_GNUC_UNUSED, const GError *error)
{
    ProfFrameMenu *self = data;
    g_autoptr(GVariant) before = g_action_get_state(G_ACTION(self->action));
    g_free(self->wanted);
    self->wanted = dup_choice(self);
    g_simple_action_set_state(self->action, g_variant_new_string(self->wanted));
    prof_viewport_take_frames(self->viewport,
                              strcmp(self->wanted, g_variant_get_string(before, NULL)) != 0);
    g_autofree char *sentence = error ? prof_error_dup_sentence(error) : NULL;
    if (error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        self->n_packets = G_MAXUINT;
        prof_toast(self, sentence);
    }
}

static guint count_packets(ProfFrameMenu *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    return prof_capture_count_packets(capture);
}

static void begin(gpointer data)
{
    static const ProfWork work = {choose, free_request, NULL, show_choice};
    ProfFrameMenu *self = data;
    self->n_packets = count_packets(self);
    prof_busy_run(self->busy, &work,
                  g_memdup2(&(Request){prof_capture_ref(prof_viewport_get_capture(self->viewport)),
                                       g_strdup(self->wanted)},
                            sizeof(Request)));
}

static void on_chosen(ProfFrameMenu *self, GVariant *name)
{
    g_free(self->wanted);
    self->wanted = g_variant_dup_string(name, NULL);
    prof_busy_restart(self->busy);
}

static void on_grown(ProfFrameMenu *self)
{
    if (*self->wanted && count_packets(self) > self->n_packets)
        prof_busy_refresh(self->busy);
}

/* Unless it has been offered already. */
static void offer(GMenu *menu, GHashTable *offered, const char *label, const char *name)
{
    if (!g_hash_table_add(offered, g_strdup(name)))
        return;
    g_autofree char *own_label = prof_dup_menu_label(label);
    g_autoptr(GMenuItem) item = g_menu_item_new(own_label, NULL);
    g_menu_item_set_action_and_target(item, "frames.of", "s", name);
    g_menu_append_item(menu, item);
}

static void append_submenu(ProfFrameMenu *self, const char *label, GMenu *menu)
{
    if (g_menu_model_get_n_items(G_MENU_MODEL(menu)) > 0)
        g_menu_append_submenu(self->menu, label, G_MENU_MODEL(menu));
}

static void offer_threads(ProfFrameMenu *self, ProfCapture *capture)
{
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < tracks->len && g_hash_table_size(offered) < MOST_OFFERED; i++) {
        const ProfTrack *track = tracks->pdata[i];
        if (track->n_frames == 0)
            continue;
        g_autofree char *title = prof_track_dup_title(track, capture),
                        *name = g_strconcat(PROF_THREAD_PREFIX, title, NULL);
        offer(menu, offered, title, name);
    }
    append_submenu(self, "A Thread’s Marks", menu);
}

static gboolean outweighs(const ProfDescriptor *a, const ProfDescriptor *b)
{
    return a->stats.total_ns != b->stats.total_ns ? a->stats.total_ns > b->stats.total_ns
                                                  : a->stats.count > b->stats.count;
}

/* Those that recur, and have the most time. */
static void offer_sites(ProfFrameMenu *self, ProfCapture *capture, const char *label,
                        enum prof_kind kind)
{
    const ProfDescriptor *best[MOST_OFFERED + 1];
    guint n = 0;
    const GPtrArray *sites = prof_capture_get_sites(capture);
    for (guint id = 0; id < sites->len; id++) {
        const ProfDescriptor *site = sites->pdata[id];
        if (!site || site->kind != kind || site->stats.count < 2 || !prof_site_can_be_frames(site))
            continue;
        guint place = n;
        for (; place > 0 && outweighs(site, best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = site;
        n = MIN(n + 1, MOST_OFFERED);
    }
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < n; i++)
        offer(menu, offered, best[i]->name, best[i]->name);
    append_submenu(self, label, menu);
}

/* Any other site is offered once it has been selected. */
static void fill_menu(ProfFrameMenu *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    g_menu_remove_all(self->menu);
    g_autoptr(GMenu) first = g_menu_new();
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    offer(first, offered, "As Recorded", "");
    offer(first, offered, self->wanted, self->wanted);
    guint32 id = prof_viewport_get_site(self->viewport);
    const ProfDescriptor *selected =
        id != PROF_NO_DESCRIPTOR ? prof_capture_find_site(capture, id) : NULL;
    if (selected && prof_site_can_be_frames(selected))
        offer(first, offered, selected->name, selected->name);
    g_menu_append_section(self->menu, "Frames", G_MENU_MODEL(first));
    offer_threads(self, capture);
    offer_sites(self, capture, "A Block", PROF_KIND_BLOCK);
    offer_sites(self, capture, "A Span", PROF_KIND_SPAN);
    offer_sites(self, capture, "A Section", PROF_KIND_SECTION);
    offer_sites(self, capture, "An Event", PROF_KIND_EVENT);
}

void prof_frame_menu_bind(ProfFrameMenu *self, ProfViewport *viewport)
{
    self->viewport = g_object_ref(viewport);
    g_signal_connect_object(viewport, "grown", G_CALLBACK(on_grown), self, G_CONNECT_SWAPPED);
}

void prof_frame_menu_open(ProfFrameMenu *self)
{
    gtk_menu_button_popup(self->button);
}

static void prof_frame_menu_dispose(GObject *object)
{
    ProfFrameMenu *self = PROF_FRAME_MENU(object);
    g_clear_object(&self->viewport);
    g_clear_object(&self->action);
    g_clear_pointer(&self->wanted, g_free);
    G_OBJECT_CLASS(prof_frame_menu_parent_class)->dispose(object);
}

static void prof_frame_menu_class_init(ProfFrameMenuClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_frame_menu_dispose;
    g_type_ensure(PROF_TYPE_BUSY);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/frame-menu.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfFrameMenu, button);
    gtk_widget_class_bind_template_child(widget_class, ProfFrameMenu, menu);
    gtk_widget_class_bind_template_child(widget_class, ProfFrameMenu, busy);
}

static void prof_frame_menu_init(ProfFrameMenu *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, begin);
    prof_before_popup(self->button, G_CALLBACK(fill_menu), self);
    self->wanted = g_strdup("");
    self->action =
        g_simple_action_new_stateful("of", G_VARIANT_TYPE_STRING, g_variant_new_string(""));
    g_signal_connect_object(self->action, "change-state", G_CALLBACK(on_chosen), self,
                            G_CONNECT_SWAPPED);
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(self->action));
    gtk_widget_insert_action_group(GTK_WIDGET(self), "frames", G_ACTION_GROUP(actions));
}
