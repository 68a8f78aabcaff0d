/* The private file by which this user's viewers find the program and its token. */
#pragma once

#include "os/socket.h"

/* The file stays locked while the program lives. Returns 0 or a negative errno. */
int prof_listing_publish(const struct prof_socket *listener, const char *token);

/* Writes it again if it has gone, as it does at a logout. */
void prof_listing_check(void);

void prof_listing_remove(void);

/* In a forked child: lets go of the file, which is the parent's. */
void prof_listing_forget(void);
