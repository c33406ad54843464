/* The tables of a case's keys. */
#ifndef KS_INPUT_CASE_CASE_KEYS_H
#define KS_INPUT_CASE_CASE_KEYS_H

#include "input/case/keys.h"
#include "input/case/settings.h"

#define KS_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { KS_KEY_DERIVED = KS_KEY_AUTO | KS_KEY_POSITIVE };

/* The whole file, over a ks_settings. */
extern const ks_key ks_case_key;

extern const char *const ks_relaxation_names[];

extern const ks_key ks_yarn_keys[];
/* It takes the whole case, since the yarn's kind depends on the model and sets its defaults. */
bool ks_yarn_finish(const ks_section *whole_case, ks_error *error);

extern const ks_key ks_drape_keys[];
bool ks_drape_finish(const ks_section *section, ks_error *error);
/* Sets the defaults that depend on the rest of the case. */
void ks_drape_derive(const ks_section *whole_case);

#endif
