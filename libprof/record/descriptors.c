#include "record/descriptors.h"

#include "format/run.h"
#include "os/memory.h"
#include "os/thread.h"

enum {
    SLAB_BYTES = 256 << 10,
    FIRST_BUCKETS = 1024,
};

struct entry {
    uint32_t status;
    uint32_t hash;
    struct entry *same_bucket;
    struct prof_descriptor descriptor;
};

static struct {
    uint32_t unknown_status; /* for every site that has no descriptor */
    uint32_t recording;

    struct prof_mutex lock;
    uint32_t recordings;
    uint32_t n_entries, capacity;
    struct entry **entries; /* `capacity` by id, then as many buckets */
    char *slab;
    size_t slab_left;
} table;

static void set_status(uint32_t *word, uint32_t status)
{
    /* Release: the recorder is set up before any site comes on. Read by prof_site_status(). */
    __atomic_store_n(word, status, __ATOMIC_RELEASE);
}

static void point_site(struct prof_site *site, const uint32_t *word)
{
    /* Release: the word is set before a site leads to it. Read by prof_site_status(). */
    __atomic_store_n(&site->status, word, __ATOMIC_RELEASE);
}

uint32_t prof_descriptors_recording(void)
{
    /* Acquire: as for a status. Written by set_status(). */
    return __atomic_load_n(&table.recording, __ATOMIC_ACQUIRE);
}

bool prof_site_park(struct prof_site *site)
{
    if (prof_descriptors_recording())
        return false;
    /* If this undoes another thread's registration, the site just registers again. */
    point_site(site, &table.unknown_status);
    return true;
}

static void switch_entry(struct entry *entry)
{
    set_status(&entry->status,
               table.recording ? PROF_CODE_BEGIN + entry->descriptor.id : PROF_SITE_OFF);
}

void prof_descriptors_switch(bool on)
{
    prof_mutex_lock(&table.lock);
    set_status(&table.recording, on ? ++table.recordings : 0);
    set_status(&table.unknown_status, on ? PROF_SITE_UNKNOWN : PROF_SITE_OFF);
    for (uint32_t i = 0; i < table.n_entries; i++)
        switch_entry(table.entries[i]);
    prof_mutex_unlock(&table.lock);
}

static struct entry **bucket(uint32_t hash)
{
    return &table.entries[table.capacity + (hash & (table.capacity - 1))];
}

static void insert(struct entry *entry)
{
    table.entries[entry->descriptor.id - PROF_DESCRIPTOR_FIRST_SITE] = entry;
    entry->same_bucket = *bucket(entry->hash);
    *bucket(entry->hash) = entry;
}

static bool grow_table(void)
{
    struct entry **old = table.entries;
    size_t old_bytes = 2 * sizeof(struct entry *) * table.capacity;
    uint32_t capacity = old ? 2 * table.capacity : FIRST_BUCKETS;
    struct entry **entries = prof_memory_new(2 * sizeof(struct entry *) * capacity);
    if (!entries)
        return false;
    table.entries = entries;
    table.capacity = capacity;
    for (uint32_t i = 0; old && i < table.n_entries; i++)
        insert(old[i]);
    prof_memory_free(old, old_bytes);
    return true;
}

/* Makes sure that the slab can take the largest entry, and the table one more. */
static bool make_room(void)
{
    if (table.slab_left < sizeof(struct entry) + (size_t)2 * (PROF_TEXT_MAX_BYTES + 8)) {
        char *slab = prof_memory_new(SLAB_BYTES);
        if (!slab)
            return false;
        table.slab = slab;
        table.slab_left = SLAB_BYTES;
    }
    return table.n_entries < table.capacity || grow_table();
}

/* Copies text to `*at`, and adds it to an FNV-1a hash. */
static const char *draft_text(char **at, const char *text, uint32_t *hash)
{
    char *copy = *at;
    prof_text_copy(copy, PROF_TEXT_MAX_BYTES + 1, text ? text : "");
    do
        *hash = (*hash ^ (uint8_t) * *at) * 16777619U;
    while (*(*at)++);
    return copy;
}

static bool is_same(const struct prof_descriptor *a, const struct prof_descriptor *b)
{
    return a->line == b->line && strcmp(a->name, b->name) == 0 && strcmp(a->file, b->file) == 0;
}

/* The entry is drafted at the slab's free end, and takes that space only if it is new. */
static struct entry *intern(const struct prof_site *site)
{
    if (!make_room())
        return NULL;
    struct entry *draft = (struct entry *)table.slab;
    char *end = (char *)(draft + 1);
    draft->hash = 2166136261U ^ site->line;
    draft->descriptor.id = PROF_DESCRIPTOR_FIRST_SITE + table.n_entries;
    draft->descriptor.line = site->line;
    draft->descriptor.name = draft_text(&end, site->name, &draft->hash);
    draft->descriptor.file = draft_text(&end, site->file, &draft->hash);

    for (struct entry *entry = *bucket(draft->hash); entry; entry = entry->same_bucket)
        if (entry->hash == draft->hash && is_same(&entry->descriptor, &draft->descriptor))
            return entry;
    if (draft->descriptor.id == PROF_DESCRIPTOR_LIMIT)
        return NULL;

    size_t size = ((size_t)(end - table.slab) + 7) & ~(size_t)7;
    table.slab += size;
    table.slab_left -= size;
    table.n_entries++;
    insert(draft);
    switch_entry(draft);
    return draft;
}

bool prof_site_register(struct prof_site *site)
{
    prof_mutex_lock(&table.lock);
    struct entry *entry = intern(site);
    prof_mutex_unlock(&table.lock);
    if (entry)
        point_site(site, &entry->status);
    return entry != NULL;
}

size_t prof_descriptors_pack(struct prof_packer *packer, uint32_t *next_id)
{
    prof_mutex_lock(&table.lock);
    while (*next_id - PROF_DESCRIPTOR_FIRST_SITE < table.n_entries &&
           prof_packer_used(packer) < PROF_PAYLOAD_FULL_BYTES)
        prof_descriptor_put(packer,
                            &table.entries[(*next_id)++ - PROF_DESCRIPTOR_FIRST_SITE]->descriptor);
    prof_mutex_unlock(&table.lock);
    return prof_packer_used(packer) ? prof_packer_seal(packer, PROF_PACKET_DESCRIPTORS, 0) : 0;
}

void prof_descriptors_lock(void)
{
    prof_mutex_lock(&table.lock);
}

void prof_descriptors_unlock(void)
{
    prof_mutex_unlock(&table.lock);
}
