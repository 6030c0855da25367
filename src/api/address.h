/* The $address and $secret of Pool::serve() and Pool::connect(), which choose the carrier. */
#ifndef TP_API_ADDRESS_H
#define TP_API_ADDRESS_H

#include "engine/errors.h"
#include "remote/address.h"

/* They are the first two arguments, and the secret may be null. It throws if it returns false. */
bool tp_parse_served_address(const char *text, const zend_string *secret, tp_served_address *address);

#endif
