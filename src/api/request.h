/* The start and the end of a request, for all that the PHP classes keep. */
#ifndef TP_API_REQUEST_H
#define TP_API_REQUEST_H

void tp_api_begin_request(void);
void tp_api_end_request(void);
void tp_api_after_request(void);

#endif
