/* Hats that only translate, which is all that a fabric between plates needs. */
#include "solve/hats.h"

static void restrict_points(ks_multilevel *m, int owned, const ks_window *w, const float *force) {
    const ks_lattice *lattice = &m->lattice;
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        const ks_cell_points cell = lattice->cells[c];
        ks_bilinear moments = {0};
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            ks_bilinear_add(&moments, lattice->positions[p], ks_load_point(force, p));
        }
        ks_share_to_corners(&moments, m->entries + ks_entry_of(w, cell.column, cell.row), 1,
                            (size_t)w->count[0]);
    }
}

void ks_multilevel_restrict(ks_multilevel *m, int owned, const float *force) {
    ks_window windows[KS_MAX_LEVELS];
    const size_t count = ks_open_windows(m, owned, windows);
    memset(m->entries, 0, count * sizeof *m->entries);
    restrict_points(m, owned, windows, force);
    for (int level = 0; level + 1 < m->levels; level++) {
        ks_transfer(m, windows, level, 1, 1, false);
    }
    for (size_t e = 0; e < count; e++) {
        double *sums = ks_sums_of_entry(m, owned, e);
        for (int k = 0; k < KS_SLIDING_HAT_SUMS; k++) {
            sums[k] += ks_quantise(m->entries[e][k], m->rounders[k]);
        }
    }
}

static void prolong_points(ks_multilevel *m, int owned, const ks_window *w, float *motion) {
    const ks_lattice *lattice = &m->lattice;
    for (size_t c = lattice->first_cell[owned]; c < lattice->first_cell[owned + 1]; c++) {
        const ks_cell_points cell = lattice->cells[c];
        const ks_bilinear field = ks_bilinear_of_corners(
            m->entries + ks_entry_of(w, cell.column, cell.row), 1, (size_t)w->count[0]);
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            const ks_quad sum =
                ks_load_point(motion, p) + ks_bilinear_at(&field, lattice->positions[p]);
            memcpy(motion + 3 * (size_t)p, &sum, 3 * sizeof(float));
        }
    }
}

void ks_multilevel_prolong(ks_multilevel *m, int owned, float *motion) {
    ks_window windows[KS_MAX_LEVELS];
    ks_open_windows(m, owned, windows);
    for (int level = m->levels - 1; level >= 0; level--) {
        const ks_vec3 c = m->lattice.compliance[level];
        const ks_quad compliance = {(float)c.x, (float)c.y, (float)c.z, 0};
        for (size_t e = windows[level].offset; e < ks_window_end(&windows[level]); e++) {
            const double *force = ks_sums_of_entry(m, owned, e);
            m->entries[e] = (ks_quad){(float)force[0], (float)force[1], (float)force[2], 0} *
                            compliance * m->boost_of_entry[m->first_entry[owned] + e];
        }
        if (level + 1 < m->levels) {
            ks_transfer(m, windows, level, 1, 1, true);
        }
    }
    prolong_points(m, owned, windows, motion);
}
