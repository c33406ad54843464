/* What a request for a size asks for: one piece, or a graded set of them. */
#ifndef KS_STUDY_SIZE_PIECES_H
#define KS_STUDY_SIZE_PIECES_H

#include "study/size_search.h"

typedef struct ks_size_pieces {
    ks_size_piece *items;
    int count;
} ks_size_pieces;

/* Collective. Refuses all that can be told to be wrong without a gauge. The structures still lack
 * theirs, and a table of widths its sections. */
bool ks_size_list_pieces(ks_team *team, const ks_case *given, const ks_size_request *request,
                         FILE *log, ks_pool *pool, ks_size_pieces *pieces, ks_error *error);

#endif
