/* A case's error bar, as the commands give it. */
#ifndef KS_CASE_ERROR_BAR_H
#define KS_CASE_ERROR_BAR_H

#include "base/json.h"
#include "knitsim/error_bar.h"

typedef struct ks_error_bar_text {
    char text[KS_MESSAGE_SIZE];
} ks_error_bar_text;

/* One line, with its full stop: the bar, and whether the yarn is calibrated. */
ks_error_bar_text ks_error_bar_in_words(const ks_case *the_case);

/* The object `error_bar`, with `width`, `length`, `calibrated` and those words as `note`. */
void ks_error_bar_write(ks_json *json, const ks_case *the_case);

#endif
