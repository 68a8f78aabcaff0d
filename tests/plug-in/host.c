/* Loads, runs and unloads each of its arguments, three times over. It does not link libprof, which
 * comes and goes with them. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void *use(void *path)
{
    void *plug_in = dlopen(path, RTLD_NOW);
    if (!plug_in)
        abort();
    void (*work)(void);
    *(void **)&work = dlsym(plug_in, "work");
    work();
    dlclose(plug_in);
    return NULL;
}

int main(int argc, char **argv)
{
    for (int round = 0; round < 3; round++) {
        for (int i = 1; i < argc; i++) {
            /* So that a thread that has recorded ends after the unloading. */
            pthread_t thread;
            if (pthread_create(&thread, NULL, use, argv[i]) != 0)
                return 1;
            pthread_join(thread, NULL);
        }
    }
    return 0;
}
