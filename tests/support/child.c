#include "support/child.h"

#include "os/linux/linux.h"
#include "reader/open/programs.h"
#include "support/testing.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

static Child children[32];
static int n_children;

Child *child_start(const char *scenario, const char *settings)
{
    assert_true(n_children < (int)G_N_ELEMENTS(children));
    Child *child = &children[n_children++];
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) pairs = g_strsplit(settings, " ", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }

    g_autofree char *id_path = g_strdup_printf("id-%d", n_children);
    unlink(id_path);
    environment = g_environ_setenv(environment, "ID_FILE", id_path, TRUE);
    g_snprintf(child->errors_path, sizeof child->errors_path, "errors-%d", n_children);
    int errors = open(child->errors_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int input, output;
    assert_true(g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){g_getenv("SUBJECT"), scenario, NULL},
        (const char *const *)environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL,
        NULL, -1, -1, errors, NULL, NULL, 0, &child->id, &input, &output, NULL, NULL));
    close(errors);
    child->input = fdopen(input, "w");
    child->output = fdopen(output, "r");
    g_snprintf(child->target, sizeof child->target, "%d", child->id);
    if (subject_is_for("windows") && !strstr(settings, "PROF_WAIT"))
        WAIT_UNTIL(prof_file_read_text(id_path, child->target, sizeof child->target),
                   g_usleep(1000));
    return child;
}

const char *child_read(Child *child)
{
    static char line[256];
    if (!fgets(line, sizeof line, child->output))
        fail_msg("the subject has gone: %s", child_errors(child));
    return g_strchomp(line);
}

void child_go(Child *child)
{
    assert_true(fputc('\n', child->input) != EOF && fflush(child->input) == 0);
}

int child_finish(Child *child)
{
    int status = -1;
    (void)fclose(child->input);
    waitpid(child->id, &status, 0);
    (void)fclose(child->output);
    child->id = 0;
    if (status != 0 && subject_is_for(NULL))
        g_spawn_command_line_sync("sh -c '\"$SOURCE\"/tests/cross/settle'", NULL, NULL, NULL, NULL);
    return subject_is_for("windows") && WEXITSTATUS(status) > 128 ? WEXITSTATUS(status) - 128
                                                                  : status;
}

const char *child_errors(Child *child)
{
    static char text[16384];
    prof_file_read_text(child->errors_path, text, sizeof text);
    /* Wine's own complaint, if a thread is ending just as its process does. */
    char *noise = subject_is_for("windows") ? strstr(text, "wine client error") : NULL;
    if (noise)
        *noise = '\0';
    return text;
}

void child_succeed(Child *child)
{
    int status = child_finish(child);
    assert_string_equal(child_errors(child), "");
    assert_int_equal(status, 0);
}

ProfCapture *child_record(const char *scenario, const char *settings)
{
    child_succeed(child_start(scenario, settings));
    return load_capture("out.prof");
}

void child_kill(Child *child)
{
    kill(child->id, SIGKILL);
    child_finish(child);
}

void child_kill_all(void)
{
    for (; n_children > 0; n_children--) {
        Child *child = &children[n_children - 1];
        if (child->id)
            child_kill(child);
    }
}

static gboolean is_child(const ProfProgram *program)
{
    for (int i = 0; i < n_children; i++)
        if (program->process_id == g_ascii_strtoull(children[i].target, NULL, 10))
            return TRUE;
    /* One that waits for a viewer has not said which id it has there. */
    return subject_is_for("windows") && g_str_has_prefix(program->name, "subject");
}

GPtrArray *child_list(void)
{
    GPtrArray *programs = prof_programs_list();
    for (guint i = programs->len; i > 0; i--)
        if (!is_child(programs->pdata[i - 1]))
            g_ptr_array_remove_index(programs, i - 1);
    return programs;
}

GStrv child_list_files(const char *suffix)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GDir) directory = g_dir_open("run/prof", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename("run/prof", name, NULL);
        if (g_str_has_suffix(name, suffix))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}
