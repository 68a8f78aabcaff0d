/* What GTK 4.8 and the libraries under it leak by themselves. */
#ifdef __SANITIZE_ADDRESS__

#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

/* They have no frame pointers, so the quick way ends every stack at g_malloc(), whoever called it.
 * The slow way costs by the frame. */
const char *__asan_default_options(void)
{
    return "fast_unwind_on_malloc=0:malloc_context_size=12";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux\n"                /* GLib's first table of quarks, made as it loads */
           "leak:g_content_type_guess\n"    /* GIO's MIME tables, as icons are loaded */
           "leak:g_date_time_new_now_utc\n" /* the list of recent files, as it is written */
           "leak:libcloudproviders\n"       /* the file chooser's side bar */
           "leak:gtk_tree_view_get_visible_range\n"; /* its list of files */
}

/* The file chooser's path bar leaks the answer to each query, and a list that it makes on getting
 * it. Their stacks have no name that would not hide leaks of ours too, so these stand in front of
 * GIO's two functions, which the viewer itself never calls. */

typedef struct {
    GAsyncReadyCallback callback;
    gpointer data;
} Query;

static void finish_query(GObject *file, GAsyncResult *result, gpointer data)
{
    g_autofree Query *query = data;
    __lsan_disable();
    query->callback(file, result, query->data);
    __lsan_enable();
}

void g_file_query_info_async(GFile *file, const char *attributes, GFileQueryInfoFlags flags,
                             int priority, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer data)
{
    __typeof__(g_file_query_info_async) *start = dlsym(RTLD_NEXT, __func__);
    start(file, attributes, flags, priority, cancellable, finish_query,
          g_memdup2(&(Query){callback, data}, sizeof(Query)));
}

GFileInfo *g_file_query_info_finish(GFile *file, GAsyncResult *result, GError **error)
{
    __typeof__(g_file_query_info_finish) *finish = dlsym(RTLD_NEXT, __func__);
    GFileInfo *info = finish(file, result, error);
    if (info)
        __lsan_ignore_object(info);
    return info;
}

#endif
