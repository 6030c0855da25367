/*
 * Lists the archives that the phar extension has open on this thread, and their aliases. The extension has no API for
 * that, so this module reads its private globals.
 */
#ifndef TP_ENGINE_PHARS_H
#define TP_ENGINE_PHARS_H

#include "engine/compat.h"

/* The start of the extension's private globals. Both maps point to its records of archives. */
typedef struct {
    HashTable cached_archives, by_path;
    void *cached_streams;
    HashTable by_alias;
} tp_phars;

/* The result is valid for the thread's life. Without the phar extension, its maps are always empty. */
const tp_phars *tp_phars_of_this_thread(void);

/* Between requests the maps are freed, but keep their counts. */
static inline bool tp_phar_map_has_entries(const HashTable *map)
{
    return map->nNumUsed && HT_IS_INITIALIZED(map);
}

/* The last key's hash is added to the count, because a new entry can replace a removed one at the same count. */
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
