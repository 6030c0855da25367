/* Starts a child: a new command-line PHP with the same extensions and start-up settings as the parent. */
#include "backend/process/parent/supervisor.h"

#include "engine/compat.h"

#include "SAPI.h"
#include "php_ini.h"
#include "zend_extensions.h"

#include "base/process.h"
#include "base/socket.h"

/* The code on the child's command line, which runs only if the extension failed to load. 78 is EX_CONFIG. */
#define FALLBACK_CODE "exit(78);"

typedef struct {
    tp_buffer *arguments, environment;
    unsigned setting_count;
} command;

static void put(tp_buffer *list, const char *string)
{
    tp_buffer_put(list, string, strlen(string) + 1);
}

/* Values are passed in the environment, where they need no quoting and other users cannot read them. */
static void put_setting(command *line, const char *name, const char *value)
{
    if (!value) {
        return;
    }
    put(line->arguments, "-d");
    tp_buffer_printf(line->arguments, "%s=${" TP_INI_VARIABLE_PREFIX "%u}%c", name, line->setting_count, '\0');
    tp_buffer_printf(&line->environment, TP_INI_VARIABLE_PREFIX "%u=%s%c", line->setting_count++, value, '\0');
}

static bool is_cli(void)
{
    return strcmp(sapi_module.name, "cli") == 0;
}

static const char *php_binary(void)
{
    static const char versioned[] = PHP_BINDIR "/php" ZEND_TOSTR(PHP_MAJOR_VERSION) "." ZEND_TOSTR(PHP_MINOR_VERSION);
    const char *configured = tp_ini_string("taskpool.php_binary");
    if (*configured) {
        return configured;
    }
    if (PG(php_binary) && (is_cli() || strcmp(sapi_module.name, "cli-server") == 0)) {
        return PG(php_binary);
    }
    return VCWD_ACCESS(versioned, F_OK) == 0 ? versioned : PHP_BINDIR "/php";
}

static void put_extensions(command *line)
{
    const zend_module_entry *module = NULL;
    for (const zend_llist_element *element = zend_extensions.head; element; element = element->next) {
        const zend_extension *extension = (const zend_extension *)element->data;
        /*
         * The library is found by an address inside it, because OPcache clears its handle. Two kinds need no setting:
         * taskpool's own Zend extension, which loads with the module, and one that is built into PHP.
         */
        const char *library = tp_process_library_of(extension->name);
        bool is_separate = library && library != tp_process_library_of(FALLBACK_CODE) &&
                           library != tp_process_library_of(zend_get_type_by_const(IS_LONG));
        put_setting(line, "zend_extension", is_separate ? library : NULL);
    }
    ZEND_HASH_FOREACH_PTR (&module_registry, module) {
        put_setting(line, "extension", module->handle ? tp_process_library_of(module->name) : NULL);
    }
    ZEND_HASH_FOREACH_END();
}

static void put_settings(command *line)
{
    const zend_ini_entry *entry = NULL;
    ZEND_HASH_FOREACH_PTR (EG(ini_directives), entry) {
        const zend_string *value = entry->modified ? entry->orig_value : entry->value;
        /*
         * The CLI passes only configured settings. A web server passes all, because those from the server's own
         * configuration cannot be told from defaults.
         */
        if (value && (!is_cli() || cfg_get_entry_ex(entry->name))) {
            put_setting(line, ZSTR_VAL(entry->name), ZSTR_VAL(value));
        }
    }
    ZEND_HASH_FOREACH_END();
}

void tp_launch_describe(tp_supervisor *supervisor)
{
    command line = {.arguments = &supervisor->launch, .environment = tp_buffer_empty(TP_MEM_SCHEDULER)};
    supervisor->inherits_stdin = is_cli();
    put(line.arguments, php_binary());
    put(line.arguments, "-n");
    put_extensions(&line);
    put_settings(&line);
    put(line.arguments, "-r");
    put(line.arguments, FALLBACK_CODE);
    put(line.arguments, "");
    put(&line.environment, TP_WORKER_VARIABLE "=1");
    for (char **variable = tp_process_environment(); variable && *variable; variable++) {
        if (**variable) {
            put(&line.environment, *variable);
        }
    }
    put(&line.environment, "");
    tp_buffer_put(&supervisor->launch, line.environment.bytes, line.environment.size);
    supervisor->launch.failed |= line.environment.failed;
    tp_buffer_free(&line.environment);
    tp_buffer_trim(&supervisor->launch);
}

static int spawn(tp_supervisor *supervisor, const int *descriptors, int *process)
{
    tp_buffer pointers = tp_buffer_empty(TP_MEM_SCHEDULER);
    size_t argument_count = 0;
    for (size_t at = 0; at < supervisor->launch.size && !supervisor->launch.failed;) {
        char *string = (char *)supervisor->launch.bytes + at;
        at += strlen(string) + 1;
        string = *string ? string : NULL;
        tp_buffer_put(&pointers, (const void *)&string, sizeof(string));
        argument_count = !string && !argument_count ? pointers.size / sizeof(string) : argument_count;
    }
    char **arguments = (char **)pointers.bytes;
    int error = pointers.failed || !arguments
                    ? ENOMEM
                    : tp_process_spawn(&(tp_process_plan){arguments, arguments + argument_count, descriptors,
                                                          TP_LINK_SOCKETS + 1, supervisor->inherits_stdin},
                                       process);
    tp_buffer_free(&pointers);
    return error;
}

int tp_launch(tp_supervisor *supervisor)
{
    int ours[TP_LINK_SOCKETS];
    int theirs[TP_LINK_SOCKETS + 1];
    int process = 0;
    int error = 0;
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        int ends[2] = {-1, -1};
        error = error ? error : tp_socket_pair(ends);
        ours[i] = tp_socket_move_up(ends[0]);
        theirs[i] = ends[1];
    }
    theirs[TP_LINK_MEMORY] = supervisor->memory_descriptor;
    error = error ? error : spawn(supervisor, theirs, &process);
    tp_mutex_lock(&supervisor->socket_lock);
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        tp_socket_close(theirs[i]);
        tp_socket_close(error ? ours[i] : -1);
        supervisor->sockets[i] = error ? -1 : ours[i];
    }
    supervisor->process = process;
    tp_mutex_unlock(&supervisor->socket_lock);
    return error;
}
