#include "remote/redis/scripts.h"

#include "base/platform.h"

_Static_assert(TP_LEASES_TO_KEEP == 6 && TP_LEVEL_SIZE == 17 && TP_RESULTS_DROPPED == 3 && TP_CLIENT_DROPPED == 2,
               "the scripts have these numbers");

/* clang-format off */

#define START \
    "local call, group, me, lease = redis.call, KEYS[1], ARGV[1], ARGV[2]\n" \
    "local queue, keep, turns = group:sub(1, -18), tostring(lease * 6), group .. 'turns'\n"

#define REJECT \
    "local function reject(count)\n" \
    "  if count > 0 then call('INCRBY', queue .. 'rejected', count) end\n" \
    "  call('PEXPIRE', queue .. 'rejected', keep)\n" \
    "end\n"

#define RING \
    "local function ring()\n" \
    "  call('PEXPIRE', turns, keep)\n" \
    "  if call('EXISTS', group .. 'bell') == 0 then\n" \
    "    call('RPUSH', group .. 'bell', 1)\n" \
    "    call('PEXPIRE', group .. 'bell', keep)\n" \
    "  end\n" \
    "end\n"

/* From `first` on, `tasks` has each task's level, number and signed entry. */
#define ENQUEUE \
    "local function enqueue(id, tasks, first)\n" \
    "  local client, places, levels = group .. id .. ':', {}, {}\n" \
    "  for i = first, #tasks, 3 do\n" \
    "    local level, task = tasks[i], tasks[i + 1]\n" \
    "    places[#places + 1] = task\n" \
    "    places[#places + 1] = level .. call('XADD', client .. level, '*', 'task', task, 'signed', tasks[i + 2])\n" \
    "    levels[level] = true\n" \
    "  end\n" \
    "  if call('EXISTS', client .. 'levels') == 0 then call('RPUSH', turns, id) end\n" \
    "  for level in pairs(levels) do\n" \
    "    call('ZADD', client .. 'levels', 0, level)\n" \
    "    call('PEXPIRE', client .. level, keep)\n" \
    "  end\n" \
    "  call('HSET', client .. 'queued', unpack(places))\n" \
    "  call('PEXPIRE', client .. 'queued', keep)\n" \
    "  call('PEXPIRE', client .. 'levels', keep)\n" \
    "  ring()\n" \
    "end\n"

#define UNQUEUE_ALL \
    "local function unqueue_all(id)\n" \
    "  local client = group .. id .. ':'\n" \
    "  for _, level in ipairs(call('ZRANGE', client .. 'levels', 0, -1)) do call('UNLINK', client .. level) end\n" \
    "  if call('UNLINK', client .. 'levels', client .. 'queued') > 0 then call('LREM', turns, 0, id) end\n" \
    "end\n"

#define POST \
    "local function post(client, kind, tasks, signed)\n" \
    "  call('XADD', client .. 'results', '*', 'kind', kind, 'tasks', tasks, 'signed', signed)\n" \
    "  call('PEXPIRE', client .. 'results', keep)\n" \
    "end\n"

#define ORDER \
    "local function order(server, text)\n" \
    "  call('RPUSH', group .. server .. ':orders', text)\n" \
    "  call('PEXPIRE', group .. server .. ':orders', keep)\n" \
    "end\n"

#define RENEW \
    "local function renew(client)\n" \
    "  for _, key in ipairs({'queued', 'taken', 'levels', 'results'}) do call('PEXPIRE', client .. key, keep) end\n" \
    "  for _, level in ipairs(call('ZRANGE', client .. 'levels', 0, -1)) do call('PEXPIRE', client .. level, keep) end\n" \
    "  for name in (call('HGET', client .. 'lease', 'blobs') or ''):gmatch('%d+') do\n" \
    "    call('PEXPIRE', group .. 'blob:' .. name, keep)\n" \
    "  end\n" \
    "end\n"

/* Also removes the servers whose leases have ended. */
#define EACH_SERVER \
    "local function each_server(visit)\n" \
    "  local all = call('HGETALL', queue .. 'servers')\n" \
    "  for i = 1, #all, 2 do\n" \
    "    local state = call('GET', all[i])\n" \
    "    if state and state ~= 'cut' then\n" \
    "      visit(all[i], state, all[i + 1])\n" \
    "    else\n" \
    "      call('HDEL', queue .. 'servers', all[i])\n" \
    "    end\n" \
    "  end\n" \
    "end\n"

#define AS_CLIENT \
    "local client = group .. me .. ':'\n" \
    "if call('EXISTS', client .. 'lease') == 0 then\n" \
    "  return redis.error_reply('LOST the lease of this client has ended, or the keys were deleted')\n" \
    "end\n"

#define AS_SERVER \
    "local state = call('GET', group .. me)\n" \
    "if not state or state == 'cut' then\n" \
    "  return redis.error_reply('LOST the lease of this server has ended, or the keys were deleted')\n" \
    "end\n"

/* Returns a tp_client_state, and whether the client has detached. */
#define STATE_OF \
    "local function state_of(client)\n" \
    "  local fields = call('HMGET', client .. 'lease', 'puts', 'dropped', 'detached')\n" \
    "  return fields[2] and 2 or fields[1] and 1 or 0, fields[3]\n" \
    "end\n"

/*
 * Renews the lease, or for client 0 begins one. Redis chooses the id, so that no recorded command can bring a client
 * back. Arguments: the entries rejected; whether to give up the queued tasks; whether to list the running ones; and, if
 * the other keys are to be renewed too, the blobs' names.
 */
const char tp_script_client_beat[] =
    START REJECT UNQUEUE_ALL RENEW EACH_SERVER
    "local time = call('TIME')\n"
    "if me == '0' then\n"
    "  local id = time[1] * 1e6 + time[2]\n"
    "  repeat\n"
    "    id = id + 1\n"
    "    me = string.format('%.0f', id)\n"
    "  until call('HSETNX', group .. me .. ':lease', 'puts', 0) == 1\n"
    "end\n"
    AS_CLIENT
    "if call('HEXISTS', client .. 'lease', 'detached') == 0 then\n"
    "  call('PEXPIRE', client .. 'lease', lease)\n"
    "  call('ZREMRANGEBYSCORE', queue .. 'clients', 0, time[1] - 1)\n"
    "  call('ZADD', queue .. 'clients', time[1] + math.ceil(lease / 1000), me)\n"
    "  call('PEXPIRE', queue .. 'clients', keep)\n"
    "  if ARGV[6] then\n"
    "    call('HSET', client .. 'lease', 'blobs', ARGV[6])\n"
    "    renew(client)\n"
    "  end\n"
    "end\n"
    "call('PEXPIRE', turns, keep)\n"
    "reject(tonumber(ARGV[3]))\n"
    "local workers, flags, restarts, other, states = 0, 0, 0, '', {}\n"
    "each_server(function(key, state, json)\n"
    "  local facts = cjson.decode(json)\n"
    "  states[key] = state\n"
    "  if key:sub(1, #group) ~= group then\n"
    "    other = other:find(facts.build, 1, true) and other or facts.build .. '\\n' .. other\n"
    "  elseif state == 'taking' then\n"
    "    workers, flags, restarts = workers + facts.workers, bit.bor(flags, facts.flags), restarts + facts.restarts\n"
    "  end\n"
    "end)\n"
    "local died, cut, unserved, running, taken = {}, {}, {}, {}, call('HGETALL', client .. 'taken')\n"
    "for i = 1, #taken, 2 do\n"
    "  local server = group .. taken[i + 1]:match('[^!]*')\n"
    "  if not states[server] then\n"
    "    table.insert(call('EXISTS', server) == 1 and cut or died, taken[i])\n"
    "    call('HDEL', client .. 'taken', taken[i])\n"
    "  elseif ARGV[5] == '1' then\n"
    "    running[#running + 1] = taken[i]\n"
    "  end\n"
    "end\n"
    "if (ARGV[4] == '1' and workers == 0) or call('EXISTS', client .. 'levels') == 0 then\n"
    "  unserved = call('HKEYS', client .. 'queued')\n"
    "  unqueue_all(me)\n"
    "end\n"
    "return {me, workers, flags, restarts, other, table.concat(died, ' '), table.concat(cut, ' '),\n"
    "  table.concat(unserved, ' '), table.concat(running, ' ')}\n";

/* Arguments: the number of puts before this one, by which a replay is known; then the tasks, as for enqueue(). */
const char tp_script_put[] =
    START REJECT RING ENQUEUE AS_CLIENT
    "if call('HGET', client .. 'lease', 'puts') ~= ARGV[3] then return reject((#ARGV - 3) / 3) end\n"
    "call('HINCRBY', client .. 'lease', 'puts', 1)\n"
    "enqueue(me, ARGV, 4)\n";

/* Arguments: the kind of envelope; whether that cancels; then the tasks. */
const char tp_script_order[] =
    START POST ORDER AS_CLIENT
    "local cancels, withdrawn, orders = ARGV[4] == '1', {}, {}\n"
    "for i = 5, #ARGV do\n"
    "  local task = ARGV[i]\n"
    "  local place = cancels and call('HGET', client .. 'queued', task)\n"
    "  local server = not place and call('HGET', client .. 'taken', task)\n"
    "  if place then\n"
    "    call('XDEL', client .. place:sub(1, 17), place:sub(18))\n"
    "    call('HDEL', client .. 'queued', task)\n"
    "    withdrawn[#withdrawn + 1] = task\n"
    "  elseif server and server:sub(-1) ~= '!' then\n"
    "    if cancels then call('HSET', client .. 'taken', task, server .. '!') end\n"
    "    orders[server] = (orders[server] or ARGV[3] .. ' ' .. me) .. ' ' .. task\n"
    "  end\n"
    "end\n"
    "for server, text in pairs(orders) do order(server, text) end\n"
    "if withdrawn[1] then post(client, 2, table.concat(withdrawn, ' '), '') end\n";

const char tp_script_drop[] =
    START POST AS_CLIENT
    "call('HSET', client .. 'lease', 'dropped', 1)\n"
    "post(client, 3, '', '')\n";

/* From now on the servers renew the client's keys. Argument: the blobs' names. */
const char tp_script_detach[] =
    START RENEW AS_CLIENT
    "call('HSET', client .. 'lease', 'detached', 1, 'blobs', ARGV[3])\n"
    "call('PEXPIRE', client .. 'lease', keep)\n"
    "renew(client)\n";

/*
 * Cancels the tasks unless they were detached. Arguments: the kind of envelope that tells a server so; the entries
 * rejected.
 */
const char tp_script_client_leave[] =
    START REJECT UNQUEUE_ALL ORDER
    "reject(tonumber(ARGV[4]))\n"
    "local client, told = group .. me .. ':', {}\n"
    "call('ZREM', queue .. 'clients', me)\n"
    "call('UNLINK', client .. 'results')\n"
    "if call('HEXISTS', client .. 'lease', 'detached') == 1 then return end\n"
    "for _, owner in ipairs(call('HVALS', client .. 'taken')) do told[owner:match('[^!]*')] = true end\n"
    "for server in pairs(told) do order(server, ARGV[3] .. ' ' .. me) end\n"
    "unqueue_all(me)\n"
    "call('UNLINK', client .. 'lease', client .. 'taken')\n";

/* Argument: the name that the server had before its connection broke, if any. */
const char tp_script_server_join[] =
    START
    "call('SET', group .. me, 'taking', 'PX', lease)\n"
    "if ARGV[3] ~= '' then call('SET', group .. ARGV[3], 'cut', 'PX', lease) end\n";

/*
 * Renews the lease, and the keys of the detached clients. Arguments: the entries rejected; the facts; the metrics; then
 * the clients whose tasks the server has. Returns each of those with its tp_client_state.
 */
const char tp_script_server_beat[] =
    START REJECT RENEW EACH_SERVER STATE_OF AS_SERVER
    "call('PEXPIRE', group .. me, lease)\n"
    "call('SET', group .. me .. ':metrics', ARGV[5], 'PX', lease)\n"
    "call('HSET', queue .. 'servers', group .. me, ARGV[4])\n"
    "call('PEXPIRE', queue .. 'servers', math.max(keep, call('PTTL', queue .. 'servers')))\n"
    "call('PEXPIRE', turns, keep)\n"
    "reject(tonumber(ARGV[3]))\n"
    "local function attend_to(id)\n"
    "  local client = group .. id .. ':'\n"
    "  local state, is_detached = state_of(client)\n"
    "  if is_detached and call('PTTL', client .. 'lease') < keep - 2 * lease then\n"
    "    call('PEXPIRE', client .. 'lease', keep)\n"
    "    renew(client)\n"
    "  end\n"
    "  return state\n"
    "end\n"
    "if call('SET', group .. 'swept', 1, 'NX', 'PX', lease) then\n"
    "  each_server(function() end)\n"
    "  for _, id in ipairs(call('LRANGE', turns, 0, -1)) do attend_to(id) end\n"
    "end\n"
    "local states = {}\n"
    "for i = 6, #ARGV do states[i - 5] = {ARGV[i], attend_to(ARGV[i])} end\n"
    "return states\n";

/*
 * Argument: the most tasks to take, which the waiting clients share. Returns whether tasks are left, and then each
 * task's client, level, number and signed entry.
 */
const char tp_script_take[] =
    START REJECT RING UNQUEUE_ALL AS_SERVER
    "local room, out, waiting = state == 'taking' and tonumber(ARGV[3]) or 0, {0}, call('LLEN', turns)\n"
    "local function take(id, client, level)\n"
    "  local stream, tasks, taken, owners = client .. level, {}, {}, {}\n"
    "  local entries = call('XRANGE', stream, '-', '+', 'COUNT', math.ceil(room / waiting))\n"
    "  local left = call('XLEN', stream) - #entries\n"
    "  if left > 0 then\n"
    "    call('XTRIM', stream, 'MAXLEN', left)\n"
    "  else\n"
    "    call('DEL', stream)\n"
    "    call('ZREM', client .. 'levels', level)\n"
    "  end\n"
    "  for i, entry in ipairs(entries) do tasks[i] = entry[2][2] end\n"
    "  for i, place in ipairs(tasks[1] and call('HMGET', client .. 'queued', unpack(tasks)) or {}) do\n"
    "    if place == level .. entries[i][1] then\n"
    "      local n, m = #out, #owners\n"
    "      out[n + 1], out[n + 2], out[n + 3], out[n + 4] = id, level, tasks[i], entries[i][2][4] or ''\n"
    "      taken[#taken + 1], owners[m + 1], owners[m + 2] = tasks[i], tasks[i], me\n"
    "    end\n"
    "  end\n"
    "  if #taken < #entries then reject(#entries - #taken) end\n"
    "  if taken[1] then\n"
    "    call('HDEL', client .. 'queued', unpack(taken))\n"
    "    call('HSET', client .. 'taken', unpack(owners))\n"
    "    call('PEXPIRE', client .. 'taken', keep)\n"
    "  end\n"
    "  room = room - #taken\n"
    "  return left > 0 or call('EXISTS', client .. 'levels') == 1\n"
    "end\n"
    "for _ = 1, 1000 do\n"
    "  if room == 0 or waiting == 0 then break end\n"
    "  local id = call('LPOP', turns)\n"
    "  local client = group .. id .. ':'\n"
    "  local level = call('EXISTS', client .. 'lease') == 1 and call('ZRANGE', client .. 'levels', 0, 0)[1]\n"
    "  if not level then unqueue_all(id) end\n"
    "  waiting = level and take(id, client, level) and call('RPUSH', turns, id) or call('LLEN', turns)\n"
    "end\n"
    "if waiting > 0 then ring() else call('DEL', group .. 'bell') end\n"
    "out[1] = waiting\n"
    "return out\n";

/* Arguments: a client; then tasks of its that have not started, as for enqueue(). */
const char tp_script_give_back[] =
    START RING ENQUEUE POST AS_SERVER
    "local client, tasks = group .. ARGV[3] .. ':', {}\n"
    "if call('EXISTS', client .. 'lease') == 0 then return end\n"
    "for i = 4, #ARGV, 3 do\n"
    "  local owner, n = call('HGET', client .. 'taken', ARGV[i + 1]), #tasks\n"
    "  if owner == me then\n"
    "    tasks[n + 1], tasks[n + 2], tasks[n + 3] = ARGV[i]:sub(1, 16) .. '0', ARGV[i + 1], ARGV[i + 2]\n"
    "  elseif owner == me .. '!' then\n"
    "    post(client, 2, ARGV[i + 1], '')\n"
    "  end\n"
    "  if owner == me or owner == me .. '!' then call('HDEL', client .. 'taken', ARGV[i + 1]) end\n"
    "end\n"
    "if tasks[1] then enqueue(ARGV[3], tasks, 1) end\n";

/* Arguments: a client; the signed ENDs; then the tasks whose ENDs are final. Returns the tp_client_state. */
const char tp_script_finish[] =
    START POST STATE_OF AS_SERVER
    "local client = group .. ARGV[3] .. ':'\n"
    "local client_state, is_detached = state_of(client)\n"
    "if ARGV[5] then call('HDEL', client .. 'taken', unpack(ARGV, 5)) end\n"
    "if is_detached then\n"
    "  if call('EXISTS', client .. 'taken', client .. 'queued') == 0 then call('PEXPIRE', client .. 'lease', lease) end\n"
    "elseif client_state > 0 then\n"
    "  post(client, 1, table.concat(ARGV, ' ', 5), ARGV[4])\n"
    "end\n"
    "return client_state\n";

const char tp_script_server_close[] =
    START AS_SERVER
    "call('SET', group .. me, 'closing', 'PX', lease)\n"
    "call('RPUSH', group .. me .. ':wake', 1)\n"
    "call('PEXPIRE', group .. me .. ':wake', lease)\n";

/* Argument: the entries rejected. */
const char tp_script_server_leave[] =
    START REJECT
    "reject(tonumber(ARGV[3]))\n"
    "call('HDEL', queue .. 'servers', group .. me)\n"
    "call('DEL', group .. me, group .. me .. ':orders', group .. me .. ':wake', group .. me .. ':metrics')\n";

/* Returns JSON about all groups of the queue. */
const char tp_script_status[] =
    START EACH_SERVER
    "local report, groups = {servers = {}, queued = 0}, {}\n"
    "each_server(function(key, state, json)\n"
    "  local facts = cjson.decode(json)\n"
    "  facts.state, facts.group = state, key:sub(#queue + 1, #group - 1)\n"
    "  facts.metrics = call('GET', key .. ':metrics') or ''\n"
    "  groups[key:sub(1, #group)] = true\n"
    "  report.servers[#report.servers + 1] = facts\n"
    "end)\n"
    "local time = call('TIME')[1]\n"
    "report.clients = call('ZCOUNT', queue .. 'clients', time, '+inf')\n"
    "for name in pairs(groups) do\n"
    "  for _, id in ipairs(call('LRANGE', name .. 'turns', 0, -1)) do\n"
    "    report.queued = report.queued + call('HLEN', name .. id .. ':queued')\n"
    "  end\n"
    "end\n"
    "report.rejected = tonumber(call('GET', queue .. 'rejected') or 0)\n"
    "return cjson.encode(report)\n";

/* clang-format on */
