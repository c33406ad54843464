/* The shaping of one section as a knitter would be told it, a line for each rhythm. */
#ifndef KS_DESIGN_SHAPING_WORDS_H
#define KS_DESIGN_SHAPING_WORDS_H

#include <stdio.h>

#include "design/draft.h"

void ks_write_shaping(FILE *stream, const ks_draft *draft, int section);

#endif
