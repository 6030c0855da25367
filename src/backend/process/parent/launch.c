/*
 * Starts and ends a child: a command-line PHP with the same extensions and start-up settings as the parent. It is
 * forked from the pool's template (base/template.h), which is such a PHP that has run no code. Failing that, it is
 * spawned.
 */
#include "backend/process/parent/supervisor.h"

#include "engine/compat.h"

#include "SAPI.h"
#include "php_ini.h"
#include "zend_extensions.h"

#include "base/process.h"
#include "base/socket.h"

/* The code on the child's command line, which runs only if the extension failed to load. 78 is EX_CONFIG. */
#define FALLBACK_CODE "exit(78);"

static_assert(TP_LINK_DESCRIPTORS <= TP_MOST_INHERITED_DESCRIPTORS, "a child can inherit them all");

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

/* By default OPcache kills the processes that delay its restart, and those would be this pool's other workers. */
static void put_own_settings(command *line)
{
    put_setting(line, "opcache.force_restart_timeout", "0");
}

static void describe(tp_launcher *launcher)
{
    command line = {.arguments = &launcher->strings, .environment = tp_buffer_empty(TP_MEM_SCHEDULER)};
    launcher->inherits_stdin = is_cli();
    put(line.arguments, php_binary());
    put(line.arguments, "-n");
    put(&line.environment, TP_WORKER_VARIABLE "=1");
    put_extensions(&line);
    put_settings(&line);
    put_own_settings(&line);
    put(line.arguments, "-r");
    put(line.arguments, FALLBACK_CODE);
    put(line.arguments, "");
    for (char **variable = tp_process_environment(); variable && *variable; variable++) {
        if (**variable) {
            put(&line.environment, *variable);
        }
    }
    put(&line.environment, "");
    tp_buffer_put(&launcher->strings, line.environment.bytes, line.environment.size);
    launcher->strings.failed |= line.environment.failed;
    tp_buffer_free(&line.environment);
    tp_buffer_trim(&launcher->strings);
}

/* Sets all but the descriptors. The plan points into `pointers`, which the caller frees. False if memory ran out. */
static bool make_plan(const tp_launcher *launcher, bool is_template, tp_buffer *pointers, tp_process_plan *plan)
{
    size_t argument_count = 0;
    for (size_t at = 0; at < launcher->strings.size && !launcher->strings.failed;) {
        char *string = (char *)launcher->strings.bytes + at;
        at += strlen(string) + 1;
        string = *string ? string : NULL;
        tp_buffer_put(pointers, (const void *)&string, sizeof(string));
        argument_count = !string && !argument_count ? pointers->size / sizeof(string) : argument_count;
    }
    char **arguments = (char **)pointers->bytes;
    if (pointers->failed || !arguments) {
        return false;
    }
    if (is_template) {
        arguments[argument_count] = TP_WORKER_VARIABLE "=" TP_TEMPLATE_ROLE;
    }
    *plan =
        (tp_process_plan){arguments, arguments + argument_count, NULL, TP_LINK_DESCRIPTORS, launcher->inherits_stdin};
    return true;
}

static bool is_script(const char *path)
{
    char start[2] = {0};
    FILE *file = fopen(path, "rb");
    if (file) {
        (void)!fread(start, 1, sizeof(start), file);
        (void)fclose(file);
    }
    return start[0] == '#' && start[1] == '!';
}

/*
 * One worker alone gains nothing from a template. A script around PHP may set up each worker, and so must run for each.
 * Forked workers would share APCu's locks, which a killed worker never releases.
 */
static bool wants_template(const tp_pool *pool)
{
    const char *configured = tp_ini_string("taskpool.php_binary");
    return pool->worker_count > 1 && !(*configured && is_script(configured)) && !tp_ini_flag("apc.enable_cli");
}

tp_launcher *tp_launcher_create(const tp_pool *pool)
{
    tp_launcher *launcher = tp_alloc_or_abort(TP_MEM_SCHEDULER, sizeof(*launcher));
    launcher->strings = tp_buffer_empty(TP_MEM_SCHEDULER);
    launcher->users = 1;
    launcher->owes_template = wants_template(pool);
    describe(launcher);
    tp_mutex_init(&launcher->lock);
    tp_template_init(&launcher->template);
    return launcher;
}

void tp_launcher_release(tp_launcher *launcher)
{
    if (--launcher->users) {
        return;
    }
    tp_template_destroy(&launcher->template);
    tp_mutex_destroy(&launcher->lock);
    tp_buffer_free(&launcher->strings);
    tp_free(TP_MEM_SCHEDULER, launcher, sizeof(*launcher));
}

/* The template starts with the first child, since an elastic pool may never need one. */
static bool request_copy(tp_launcher *launcher, const int *descriptors)
{
    tp_buffer pointers = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_process_plan plan;
    tp_mutex_lock(&launcher->lock);
    if (launcher->owes_template && make_plan(launcher, true, &pointers, &plan)) {
        tp_template_start(&launcher->template, plan);
    }
    launcher->owes_template = false;
    tp_mutex_unlock(&launcher->lock);
    tp_buffer_free(&pointers);
    return tp_template_request(&launcher->template, descriptors, TP_LINK_DESCRIPTORS);
}

static int spawn(const tp_launcher *launcher, const int *descriptors, int *process)
{
    tp_buffer pointers = tp_buffer_empty(TP_MEM_SCHEDULER);
    tp_process_plan plan;
    int error = ENOMEM;
    if (make_plan(launcher, false, &pointers, &plan)) {
        plan.descriptors = descriptors;
        error = tp_process_spawn(&plan, process);
    }
    tp_buffer_free(&pointers);
    return error;
}

/* Closes the last child's sockets, and puts these in their place. Null means none. */
static void set_child(tp_supervisor *supervisor, const int *sockets, int process)
{
    tp_mutex_lock(&supervisor->socket_lock);
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        tp_socket_close(supervisor->sockets[i]);
        supervisor->sockets[i] = sockets ? sockets[i] : -1;
    }
    supervisor->process = process;
    tp_mutex_unlock(&supervisor->socket_lock);
}

static int launch(tp_supervisor *supervisor, bool may_fork)
{
    int ours[TP_LINK_SOCKETS];
    int theirs[TP_LINK_DESCRIPTORS];
    int process = 0;
    int error = 0;
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        int ends[2] = {-1, -1};
        error = error ? error : tp_socket_pair(ends);
        ours[i] = tp_socket_move_up(ends[0]);
        theirs[i] = ends[1];
    }
    theirs[TP_LINK_MEMORY] = supervisor->memory_descriptor;
    supervisor->is_forked = !error && may_fork && request_copy(supervisor->launcher, theirs);
    if (!error && !supervisor->is_forked) {
        error = spawn(supervisor->launcher, theirs, &process);
    }
    for (int i = 0; i < TP_LINK_SOCKETS; i++) {
        tp_socket_close(theirs[i]);
        tp_socket_close(error ? ours[i] : -1);
    }
    set_child(supervisor, error ? NULL : ours, process);
    return error;
}

int tp_launch_begin(tp_supervisor *supervisor)
{
    return launch(supervisor, true);
}

int tp_launch_complete(tp_supervisor *supervisor)
{
    if (!supervisor->is_forked) {
        return 0;
    }
    const _Atomic bool *is_aborted = &supervisor->memory->control.abort;
    int process = tp_template_await(&supervisor->launcher->template, supervisor->sockets[TP_LINK_CALLS], is_aborted);
    if (!process) {
        set_child(supervisor, NULL, 0);
        tp_template_check(&supervisor->launcher->template);
        return *is_aborted ? ECANCELED : launch(supervisor, false);
    }
    tp_mutex_lock(&supervisor->socket_lock);
    supervisor->process = process;
    tp_mutex_unlock(&supervisor->socket_lock);
    return 0;
}

void tp_launch_kill(tp_supervisor *supervisor)
{
    tp_mutex_lock(&supervisor->socket_lock);
    /* If the template has died, nobody keeps a dead child's id from being reused. */
    if (supervisor->process && !(supervisor->is_forked && tp_socket_has_ended(supervisor->sockets[TP_LINK_CALLS]))) {
        tp_process_kill(supervisor->process, true);
    }
    tp_mutex_unlock(&supervisor->socket_lock);
}

void tp_launch_reap(tp_supervisor *supervisor, tp_buffer *cause)
{
    int process = supervisor->process;
    set_child(supervisor, NULL, 0);
    /*
     * The child may be alive with its socket closed, as after exec(), so it is killed first. Killing a dead child does
     * not change its status.
     */
    if (supervisor->is_forked) {
        tp_template_reap(&supervisor->launcher->template, process, cause);
    } else {
        tp_process_kill(process, false);
        tp_process_reap(process, cause);
    }
}
