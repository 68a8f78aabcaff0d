#include "web/access.h"

#include "base/error.h"

#include <errno.h>
#include <sys/random.h>

enum {
    MOST_ADDRESS_BYTES = 32 << 10
};

gboolean prof_access_init(ProfAccess *access, const char *host, gboolean is_on_loopback,
                          GError **error)
{
    guint8 bytes[PROF_TOKEN_DIGITS / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return prof_fail_on_file(error, "make", "a random token", -errno);
    *access = (ProfAccess){.is_on_loopback = is_on_loopback, .host = host};
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(access->token + 2 * i, 3, "%02x", bytes[i]);
    return TRUE;
}

/* Another site's name can be made to lead here, and its pages would then count as ours. So a name
 * must be one that the user or this machine has. Any port will do, since ssh may forward another.
 */
static gboolean knows_host(const ProfAccess *access, const char *header)
{
    g_autoptr(GSocketConnectable) address =
        header ? g_network_address_parse(header, 0, NULL) : NULL;
    if (!address)
        return FALSE;
    const char *name = g_network_address_get_hostname(G_NETWORK_ADDRESS(address));
    g_autoptr(GInetAddress) number = g_inet_address_new_from_string(name);
    if (number)
        return !access->is_on_loopback || g_inet_address_get_is_loopback(number);
    g_autofree char *nearby = g_strconcat(g_get_host_name(), ".local", NULL);
    const char *const names[] = {"localhost", access->host, g_get_host_name(), nearby};
    for (size_t i = 0; i < (access->is_on_loopback ? 2 : G_N_ELEMENTS(names)); i++)
        if (names[i] && g_ascii_strcasecmp(name, names[i]) == 0)
            return TRUE;
    return FALSE;
}

/* It takes the same time however much of it is right. */
static gboolean has_token(const ProfAccess *access, const char *path)
{
    if (strlen(path) < 1 + PROF_TOKEN_DIGITS)
        return FALSE;
    int differences = 0;
    for (int i = 0; i < PROF_TOKEN_DIGITS; i++)
        differences |= path[1 + i] ^ access->token[i];
    return !differences && (path[1 + PROF_TOKEN_DIGITS] == '/' || !path[1 + PROF_TOKEN_DIGITS]);
}

SoupStatus prof_access_check(const ProfAccess *access, SoupServerMessage *message,
                             const char **text)
{
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    GUri *uri = soup_server_message_get_uri(message);
    const char *host = soup_message_headers_get_one(headers, "Host"),
               *origin = soup_message_headers_get_one(headers, "Origin"),
               *path = g_uri_get_path(uri), *query = g_uri_get_query(uri);
    *text = "This server does not go by that name. Use its numeric address.";
    if (!knows_host(access, host))
        return SOUP_STATUS_FORBIDDEN;
    *text = "This server answers only its own page.";
    if (origin && !(g_str_has_prefix(origin, "http://") &&
                    g_ascii_strcasecmp(origin + strlen("http://"), host) == 0))
        return SOUP_STATUS_FORBIDDEN;
    *text = "Open the whole address that prof serve has printed, with its token.";
    if (!has_token(access, path))
        return SOUP_STATUS_FORBIDDEN;
    *text = "The address is too long.";
    if (strlen(path) + (query ? strlen(query) : 0) > MOST_ADDRESS_BYTES)
        return SOUP_STATUS_REQUEST_URI_TOO_LONG;
    *text = "No request has a body.";
    if (soup_message_headers_get_content_length(headers) > 0 ||
        soup_message_headers_get_encoding(headers) == SOUP_ENCODING_CHUNKED)
        return SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE;
    path += 1 + PROF_TOKEN_DIGITS;
    *text = path + strspn(path, "/");
    return SOUP_STATUS_OK;
}
