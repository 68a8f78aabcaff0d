/* Who may ask a server anything. */
#pragma once

#include <libsoup/soup.h>

enum {
    PROF_TOKEN_DIGITS = 32
};

typedef struct {
    char token[PROF_TOKEN_DIGITS + 1];
    gboolean is_on_loopback;
    const char *host; /* that the user has given, or NULL */
} ProfAccess;

/* With a new token. The host is lent. */
gboolean prof_access_init(ProfAccess *access, const char *host, gboolean is_on_loopback,
                          GError **error);

/* Once the headers have come. Gives SOUP_STATUS_OK and the path behind the token, or else the
 * status of a refusal and its reason. The text is lent. */
SoupStatus prof_access_check(const ProfAccess *access, SoupServerMessage *message,
                             const char **text);
