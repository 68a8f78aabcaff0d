#include "support/live.h"

#include "support/testing.h"

int receive(ProfConnection *connection)
{
    return prof_connection_receive(connection, 10000, NULL);
}

/* The program sends its first mark only after it has switched recording on. */
void start_recording(ProfConnection *connection)
{
    ProfCapture *capture = prof_connection_get_capture(connection);
    prof_connection_set_recording(connection, TRUE);
    WAIT_UNTIL(capture->facts[0] && !capture->figures.is_paused, receive(connection));
}

void stop_recording(ProfConnection *connection)
{
    prof_connection_set_recording(connection, FALSE);
    WAIT_UNTIL(prof_connection_get_capture(connection)->figures.is_paused, receive(connection));
}

ProfConnection *watch(const char *target)
{
    g_autoptr(GError) error = NULL;
    ProfConnection *connection = prof_connection_open(target, NULL, NULL, &error);
    if (!connection)
        fail_msg("%s", error->message);
    start_recording(connection);
    return connection;
}

ProfCapture *receive_to_the_end(ProfConnection *connection)
{
    WAIT_UNTIL(receive(connection) <= 0, (void)0);
    return prof_connection_get_capture(connection);
}

Child *start_waiting(const char *scenario, const char *settings)
{
    Child *child = child_start(scenario, settings);
    assert_string_equal(child_read(child), "waiting");
    return child;
}

void step(Child *child)
{
    child_go(child);
    assert_string_equal(child_read(child), "waiting");
}

void check_file_and_socket(const char *scenario, const char *settings,
                           void (*check)(ProfCapture *capture))
{
    g_autofree char *all =
        g_strconcat("PROF_LISTEN=1 PROF_OUTPUT=out.prof", *settings ? " " : "", settings, NULL);
    Child *child = start_waiting(scenario, all);
    g_autoptr(ProfConnection) connection = watch(child->target);
    child_go(child);
    ProfCapture *live = receive_to_the_end(connection);
    child_succeed(child);
    g_autoptr(ProfCapture) file = load_capture("out.prof");
    assert_true(prof_capture_is_complete(file) && prof_capture_is_complete(live));
    check(file);
    check(live);
}
