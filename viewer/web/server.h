/* The web server. It runs in the main loop, which only takes requests and sends answers. Those are
 * worked out on other threads, so no browser waits for another. */
#pragma once

#include "web/served.h"

typedef struct ProfServer ProfServer;

/* `host` is NULL for loopback, and `port` 0 for any that is free. The first two are lent. */
ProfServer *prof_server_new(ProfServed *served, const char *host, guint16 port, GError **error);
void prof_server_free(ProfServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfServer, prof_server_free)

/* With its token. */
const char *prof_server_get_address(const ProfServer *server);
