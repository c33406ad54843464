#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ks_error_set(ks_error *error, ks_status status, const char *format, ...) {
    char message[KS_MESSAGE_SIZE]; /* the arguments may quote error->message */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}
