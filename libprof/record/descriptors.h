/* Descriptors, interned by name, file and line, and the status words that sites point to. */
#pragma once

#include "format/notes.h"

#include <prof/site.h>

/* A status word holds one of these two, or else the code that begins its descriptor's blocks. */
enum {
    PROF_SITE_OFF,
    PROF_SITE_UNKNOWN, /* the site has no descriptor yet, and recording may be on */
};

static inline uint32_t prof_site_status(const struct prof_site *site)
{
    /* Acquire, both: a code implies that its descriptor and the recorder are set up. Written by
     * point_site() and set_status() in descriptors.c. */
    return __atomic_load_n(__atomic_load_n(&site->status, __ATOMIC_ACQUIRE), __ATOMIC_ACQUIRE);
}

/* If recording is off, points an unknown site at a word that says so, and returns true.
 * Lock-free, and allocates nothing. */
bool prof_site_park(struct prof_site *site);

/* Gives an unknown site its descriptor. False if there is no memory for one. Takes a lock. */
bool prof_site_register(struct prof_site *site);

/* Switches every site. Takes a lock. */
void prof_descriptors_switch(bool on);

/* 0 while recording is off; else a number that no earlier stretch of recording had. */
uint32_t prof_descriptors_recording(void);

/* Packs some of the descriptors from `*next_id` on, and moves it past them. Returns the packet's
 * size, or 0 if there are none. Takes a lock. */
size_t prof_descriptors_pack(struct prof_packer *packer, uint32_t *next_id);

/* A forked child keeps the table, since its sites point into it. These keep it whole. */
void prof_descriptors_lock(void);
void prof_descriptors_unlock(void);
