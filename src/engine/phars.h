/* The archives that the phar extension has open on this thread. It has no API that lists them, or their aliases. */
#ifndef TP_ENGINE_PHARS_H
#define TP_ENGINE_PHARS_H

#include "engine/compat.h"

/* The start of the extension's private globals. Both maps point to its records of archives. */
typedef struct {
    HashTable cached_archives, by_path;
    void *cached_streams;
    HashTable by_alias;
} tp_phars;

/* Valid for the thread's life. Without the extension it is always empty. */
const tp_phars *tp_phars_of_this_thread(void);

/* Between requests the maps are freed, but keep their counts. */
static inline bool tp_phar_map_has_entries(const HashTable *map)
{
    return map->nNumUsed && HT_IS_INITIALIZED(map);
}

/* A new entry can take the place of a last one that was removed, so the count is not enough. */
static inline uint32_t tp_phar_map_version(const HashTable *map)
{
    return tp_phar_map_has_entries(map) ? map->nNumUsed + (uint32_t)map->arData[map->nNumUsed - 1].h : 0;
}

/* Changes when an archive is opened or gets an alias. */
static inline uint32_t tp_phars_version(const tp_phars *phars)
{
    return tp_phar_map_version(&phars->by_path) + tp_phar_map_version(&phars->by_alias);
}

/* Adds name => path for each archive that a phar:// URL finds only once it is open. The name is an alias or the path.
 */
void tp_phars_list(HashTable *names);

#endif
