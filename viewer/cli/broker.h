/* The broker's own side of libprof/os/linux/broker.h. It answers on a thread of its own, since a
 * daemon's workers start just as `prof record` is busy merging. */
#pragma once

#include "reader/open/parts.h"

typedef struct ProfBroker ProfBroker;

/* The parts are lent. NULL if there can be no socket. */
ProfBroker *prof_broker_new(ProfParts *parts);
void prof_broker_free(ProfBroker *broker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfBroker, prof_broker_free)

/* For PROF_BROKER. */
char *prof_broker_dup_setting(const ProfBroker *broker);
