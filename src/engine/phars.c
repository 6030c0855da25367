#include "engine/phars.h"

const tp_phars *tp_phars_of_this_thread(void)
{
    static const tp_phars none;
    const zend_module_entry *module = zend_hash_str_find_ptr(&module_registry, ZEND_STRL("phar"));
    if (!module) {
        return &none;
    }
#ifdef ZTS
    return TSRMG_BULK_STATIC(*module->globals_id_ptr, const tp_phars *);
#else
    return module->globals_ptr;
#endif
}

static void add_name(HashTable *names, const zend_string *name, const zend_string *path)
{
    zval value;
    ZVAL_STRINGL(&value, ZSTR_VAL(path), ZSTR_LEN(path));
    zend_hash_str_update(names, ZSTR_VAL(name), ZSTR_LEN(name), &value);
}

static void add_aliases(HashTable *names, const zend_string *path, const void *archive)
{
    HashTable *aliases = (HashTable *)&tp_phars_of_this_thread()->by_alias;
    const zend_string *alias = NULL;
    const void *named = NULL;
    if (!tp_phar_map_has_entries(aliases)) {
        return;
    }
    ZEND_HASH_FOREACH_STR_KEY_PTR (aliases, alias, named) {
        if (named == archive) {
            add_name(names, alias, path);
        }
    }
    ZEND_HASH_FOREACH_END();
}

static bool has_archive_extension(const zend_string *path)
{
    const char *slash = strrchr(ZSTR_VAL(path), '/');
    const char *name = slash ? slash : ZSTR_VAL(path);
    return strstr(name, ".phar") || strstr(name, ".tar") || strstr(name, ".tgz") || strstr(name, ".zip");
}

void tp_phars_list(HashTable *names)
{
    HashTable *paths = (HashTable *)&tp_phars_of_this_thread()->by_path;
    const zend_string *path = NULL;
    const void *archive = NULL;
    if (!tp_phar_map_has_entries(paths)) {
        return;
    }
    ZEND_HASH_FOREACH_STR_KEY_PTR (paths, path, archive) {
        if (!path) {
            continue;
        }
        add_aliases(names, path, archive);
        if (!has_archive_extension(path)) {
            add_name(names, path, path);
        }
    }
    ZEND_HASH_FOREACH_END();
}
