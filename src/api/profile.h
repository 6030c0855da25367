/* The class TaskPool\Profile. */
#ifndef TP_API_PROFILE_H
#define TP_API_PROFILE_H

#include "api/api.h"
#include "pprof/profile.h"

/* Takes the profile. */
void tp_profile_object_create(zval *object, tp_profile *profile);
/* Null, with an exception, if memory ran out. */
zend_string *tp_profile_to_string(const tp_profile *profile, bool folded);

#endif
