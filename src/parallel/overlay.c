#include "parallel/overlay.h"

/* MPI takes a buffer as large as the message. */
enum { PIECE_BYTES = 1 << 20 };

void ks_team_overlay(ks_team *team, void *bytes, size_t size) {
    for (size_t done = 0; team->size > 1 && done < size; done += PIECE_BYTES) {
        char *piece = (char *)bytes + done;
        int count = size - done < PIECE_BYTES ? (int)(size - done) : PIECE_BYTES;
        MPI_Reduce(team->rank == 0 ? MPI_IN_PLACE : piece, team->rank == 0 ? piece : NULL, count,
                   MPI_BYTE, MPI_BOR, 0, team->comm);
        team->traffic.reductions++;
        team->traffic.reduced_bytes += count;
    }
}
