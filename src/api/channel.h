/* The class TaskPool\Channel. */
#ifndef TP_API_CHANNEL_H
#define TP_API_CHANNEL_H

#include "api/api.h"
#include "submit/channel.h"

/* Returns the object's channel, or null with an exception if the channel is not usable. */
tp_channel *tp_channel_from(zend_object *object);

#endif
