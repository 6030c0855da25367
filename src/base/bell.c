#include "base/bell.h"

#include "base/socket.h"

bool tp_bell_open(tp_bell *bell)
{
    int ends[2];
    if (tp_socket_pair(ends) != 0) {
        return false;
    }
    *bell = (tp_bell){.open = true, .listen = ends[0], .ring = ends[1]};
    return true;
}

void tp_bell_close(tp_bell *bell)
{
    if (bell->open) {
        tp_socket_close(bell->listen);
        tp_socket_close(bell->ring);
        bell->open = false;
    }
}

void tp_bell_ring(tp_bell *bell)
{
    tp_socket_ring(bell->ring);
}

void tp_bell_silence(tp_bell *bell)
{
    tp_socket_take_rings(bell->listen, false);
}

int tp_bell_share(const tp_bell *bell)
{
    return tp_socket_duplicate(bell->listen);
}
