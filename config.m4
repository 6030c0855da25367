PHP_ARG_ENABLE([taskpool],
  [whether to enable taskpool],
  [AS_HELP_STRING([--enable-taskpool], [Enable taskpool])],
  [yes])

PHP_ARG_ENABLE([taskpool-portable],
  [whether taskpool avoids Linux-only system calls],
  [AS_HELP_STRING([--enable-taskpool-portable], [Use only POSIX calls, as on macOS])],
  [no], [no])

PHP_ARG_ENABLE([taskpool-testing],
  [whether to build taskpool for testing],
  [AS_HELP_STRING([--enable-taskpool-testing], [Add the fault injection that the tests use])],
  [no], [no])

PHP_ARG_WITH([taskpool-redis],
  [whether taskpool can serve pools through Redis],
  [AS_HELP_STRING([--without-taskpool-redis], [Do not use hiredis, even if it is found])],
  [auto], [no])

if test "$PHP_TASKPOOL" != "no"; then
  taskpool_sources="
    src/api/actor.c
    src/api/address.c
    src/api/api.c
    src/api/await.c
    src/api/channel.c
    src/api/future.c
    src/api/handle_object.c
    src/api/leak_report.c
    src/api/leaks.c
    src/api/local.c
    src/api/pool.c
    src/api/pool_options.c
    src/api/profile.c
    src/api/profiler.c
    src/api/records.c
    src/api/register.c
    src/api/request.c
    src/api/select.c
    src/api/sequence.c
    src/api/served.c
    src/api/shared.c
    src/api/stream.c
    src/api/task.c
    src/api/testing.c
    src/api/waiter.c
    src/backend/inline.c
    src/backend/process/child/channels.c
    src/backend/process/child/child.c
    src/backend/process/child/lanes.c
    src/backend/process/child/parent.c
    src/backend/process/child/proxies.c
    src/backend/process/frame_slot.c
    src/backend/process/parent/answer.c
    src/backend/process/parent/guests.c
    src/backend/process/parent/lanes.c
    src/backend/process/parent/launch.c
    src/backend/process/parent/mailbox.c
    src/backend/process/parent/rest.c
    src/backend/process/parent/supervisor.c
    src/backend/process/parent/watchdog.c
    src/backend/process/protocol.c
    src/backend/process/record.c
    src/backend/seat_lanes.c
    src/backend/thread.c
    src/base/alloc.c
    src/base/bell.c
    src/base/buffer.c
    src/base/callers.c
    src/base/chaos.c
    src/base/clock.c
    src/base/cpus.c
    src/base/fork.c
    src/base/gauge.c
    src/base/hash.c
    src/base/kick.c
    src/base/map.c
    src/base/pages.c
    src/base/parker.c
    src/base/process.c
    src/base/ranking.c
    src/base/signal_mask.c
    src/base/socket.c
    src/base/template.c
    src/base/thread.c
    src/base/turn.c
    src/code/cache.c
    src/code/captures.c
    src/code/classes.c
    src/code/code.c
    src/code/files.c
    src/code/inherit.c
    src/code/literal.c
    src/code/manifest.c
    src/code/materialize.c
    src/code/missing.c
    src/code/partials.c
    src/code/relink.c
    src/code/snapshot.c
    src/code/source.c
    src/engine/errors.c
    src/engine/frames.c
    src/engine/heap.c
    src/engine/phars.c
    src/engine/script.c
    src/engine/stack.c
    src/engine/threads.c
    src/engine/unwind.c
    src/module.c
    src/observe/census.c
    src/observe/growth.c
    src/observe/label.c
    src/observe/log.c
    src/observe/log_writer.c
    src/observe/meter.c
    src/observe/prometheus.c
    src/observe/roots.c
    src/observe/sampler.c
    src/observe/tally.c
    src/observe/text.c
    src/pprof/dtrace.c
    src/pprof/dtrace_lexer.c
    src/pprof/folded.c
    src/pprof/gzip.c
    src/pprof/profile.c
    src/pprof/protobuf.c
    src/pprof/table.c
    src/remote/backlog.c
    src/remote/blobs.c
    src/remote/clients.c
    src/remote/connected_hold.c
    src/remote/connection.c
    src/remote/envelope.c
    src/remote/names.c
    src/remote/proxies.c
    src/remote/redis/address.c
    src/remote/redis/client.c
    src/remote/redis/client_replies.c
    src/remote/redis/intake.c
    src/remote/redis/queue.c
    src/remote/redis/results.c
    src/remote/redis/scripts.c
    src/remote/redis/signature.c
    src/remote/redis/socket.c
    src/remote/redis/taking.c
    src/remote/redis/tls.c
    src/remote/redis/uploads.c
    src/remote/server.c
    src/remote/store.c
    src/remote/unix.c
    src/remote/unix_client.c
    src/remote/unix_intake.c
    src/remote/wire.c
    src/sched/channel.c
    src/sched/channel_ports.c
    src/sched/channel_queue.c
    src/sched/completion.c
    src/sched/deadlock.c
    src/sched/gate.c
    src/sched/guest.c
    src/sched/handle.c
    src/sched/health.c
    src/sched/idle.c
    src/sched/inputs.c
    src/sched/lanes.c
    src/sched/message.c
    src/sched/outcome.c
    src/sched/pool.c
    src/sched/port.c
    src/sched/queue.c
    src/sched/ready.c
    src/sched/schedule.c
    src/sched/seat.c
    src/sched/sizer.c
    src/sched/spin.c
    src/sched/task.c
    src/sched/timer.c
    src/sched/waiter.c
    src/sched/waiting.c
    src/submit/actor.c
    src/submit/call.c
    src/submit/callable.c
    src/submit/callbacks.c
    src/submit/channel.c
    src/submit/cleanup.c
    src/submit/context.c
    src/submit/ending.c
    src/submit/environment.c
    src/submit/flow.c
    src/submit/flow_results.c
    src/submit/flow_source.c
    src/submit/future.c
    src/submit/group.c
    src/submit/guest_hold.c
    src/submit/hold.c
    src/submit/inputs.c
    src/submit/map.c
    src/submit/originals.c
    src/submit/own_pool.c
    src/submit/progress.c
    src/submit/reduce.c
    src/submit/reload.c
    src/submit/select.c
    src/submit/state_capture.c
    src/submit/stream.c
    src/submit/subscription.c
    src/submit/subtasks.c
    src/submit/task_error.c
    src/submit/task_wait.c
    src/value/builtin.c
    src/value/decode.c
    src/value/decode_closure.c
    src/value/decode_object.c
    src/value/destructor.c
    src/value/encode.c
    src/value/encode_closure.c
    src/value/encode_destructor.c
    src/value/encode_object.c
    src/value/fingerprint.c
    src/value/local.c
    src/value/lost_writes.c
    src/value/native.c
    src/value/path.c
    src/value/shared.c
    src/value/whole.c
    src/wait/block.c
    src/wait/signals.c
    src/wait/suspension.c
    src/worker/actor.c
    src/worker/around.c
    src/worker/call.c
    src/worker/environment.c
    src/worker/fibers.c
    src/worker/hooks.c
    src/worker/identity.c
    src/worker/in_place.c
    src/worker/inner_timeout.c
    src/worker/lane.c
    src/worker/lanes.c
    src/worker/life.c
    src/worker/output.c
    src/worker/process_wide.c
    src/worker/retry_on.c
    src/worker/run.c
    src/worker/served.c
    src/worker/signals.c
    src/worker/sleep.c
    src/worker/state.c
    src/worker/state_apply.c
    src/worker/stop.c
    src/worker/worker.c
    src/worker/wrappers.c
  "

  taskpool_flags="-std=gnu11 -D_GNU_SOURCE -DZEND_ENABLE_STATIC_TSRMLS_CACHE=1 -fvisibility=hidden"
  AS_IF([test "$PHP_TASKPOOL_PORTABLE" != "no"], [taskpool_flags="$taskpool_flags -DTP_PORTABLE"])
  AS_IF([test "$PHP_TASKPOOL_TESTING" != "no"], [taskpool_flags="$taskpool_flags -DTP_TESTING"])

  dnl GCC's inline "rep movs" takes longer to start than the library takes to copy a short string.
  for taskpool_flag in -mstringop-strategy=libcall -fno-plt; do
    taskpool_saved_flags=$CFLAGS
    CFLAGS="$CFLAGS -Werror $taskpool_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int answer;]])], [taskpool_flags="$taskpool_flags $taskpool_flag"])
    CFLAGS=$taskpool_saved_flags
  done

  AC_CHECK_HEADER([zlib.h], [], [AC_MSG_ERROR([zlib's headers are missing; on Debian, install zlib1g-dev])])
  PHP_ADD_LIBRARY([z], [], [TASKPOOL_SHARED_LIBADD])
  PHP_ADD_LIBRARY([pthread], [], [TASKPOOL_SHARED_LIBADD])

  AS_IF([test "$PHP_TASKPOOL_REDIS" != "no"], [
    PKG_CHECK_MODULES([HIREDIS], [hiredis >= 0.14], [
      taskpool_flags="$taskpool_flags -DTP_HIREDIS"
      PHP_EVAL_INCLINE([$HIREDIS_CFLAGS])
      PHP_EVAL_LIBLINE([$HIREDIS_LIBS], [TASKPOOL_SHARED_LIBADD])
      PKG_CHECK_MODULES([HIREDIS_TLS], [hiredis_ssl openssl >= 1.1.1], [
        taskpool_flags="$taskpool_flags -DTP_HIREDIS_TLS"
        PHP_EVAL_INCLINE([$HIREDIS_TLS_CFLAGS])
        PHP_EVAL_LIBLINE([$HIREDIS_TLS_LIBS], [TASKPOOL_SHARED_LIBADD])
      ], [AC_MSG_NOTICE([without hiredis_ssl and OpenSSL, taskpool cannot use rediss:// addresses])])
    ], [
      AS_IF([test "$PHP_TASKPOOL_REDIS" != "auto"], [AC_MSG_ERROR([hiredis is missing; on Debian, install libhiredis-dev])])
      AC_MSG_NOTICE([without hiredis, taskpool cannot use redis:// addresses])
    ])
  ])
  PHP_SUBST([TASKPOOL_SHARED_LIBADD])

  taskpool_sources=$(echo $taskpool_sources)
  PHP_NEW_EXTENSION([taskpool], [$taskpool_sources], [$ext_shared], [], [$taskpool_flags])
  PHP_ADD_INCLUDE([$ext_srcdir/src])
  for taskpool_source in $taskpool_sources; do
    PHP_ADD_BUILD_DIR([$ext_builddir/$(dirname $taskpool_source)])
  done
  PHP_ADD_MAKEFILE_FRAGMENT
fi
