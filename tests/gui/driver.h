/* Drives the viewer's real window, in this process, with real input from the X server. */
#pragma once

#include "gui/app/window.h"
#include "gui/timeline/viewport.h"
#include "support/testing.h"

extern ProfWindow *window;

/* As sandbox_enter() and sandbox_leave(), with a window on the start page in between. */
int window_enter(void **state);
int window_leave(void **state);
#define IN_WINDOW(test) cmocka_unit_test_setup_teardown(test, window_enter, window_leave)

/* After a test has closed the one that it began with. */
void open_window(void);

void run_main_loop(void);
#define RUN_UNTIL(condition) WAIT_UNTIL(condition, run_main_loop())

/* The first widget on the screen, in any window, of that type or with that text. Or NULL. */
GtkWidget *find_widget(GType type);
GtkWidget *find_label(const char *text);
GtkWidget *find_label_with(const char *part);
GtkWidget *find_label_in(GType ancestor, const char *text);
GtkWidget *find_control(const char *tooltip);

/* Waits for the label, and clicks it with the pointer. */
void click_label(const char *text);
void close_popover(void);
void click(GtkWidget *widget);
void point_at_header(const char *name);
void point_at(GtkWidget *widget, double x, double y);

/* At the first row of the first such lane, or with PROF_LANE_SERIES at the plot of that name. */
void point_at_band(ProfLane lane, const char *series, gint64 time_ns);

/* In the drop-down list that now shows that text. */
void choose_in_list(const char *shown, guint position);

/* Runs xdotool with these arguments. */
void send_input(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Waits for a dialog, and answers it. */
void answer_question(const char *response);
void choose_file(const char *path);

/* As a menu item would. */
void act(const char *detailed_action);

void open_file(const char *path);
void open_and_wait(const char *path);
gboolean drop_files(const char *const *paths);
gboolean is_in_state(ProfSessionState state);

/* Such as "main pinned, worker collapsed, bodies". Lent. */
const char *read_panels(void);

ProfViewport *get_viewport(void);
const ProfView *get_view(void);

/* The table as it is sorted and filtered: a line for each row, with its name and exact figures.
 * Lent. */
const char *read_table(void);

/* Its site's, or "". */
const char *name_of_selection(void);
gint64 selected_ns(void);

/* "int line_1;" and so on, to 40; and whether the source page has marked such a line. */
void write_source(const char *path);
gboolean is_marked(const char *line);
