#include "yarn/mass.h"

#include "yarn/model.h"

/* The inverse of the B-spline matrix falls by 0.54 a point, so to 4e-8 over the overlap. */
enum { OVERLAP = 28, BAND = 3 };

/* One point of a strand. Entries are against itself and the three points before it. */
typedef struct row {
    double matrix[BAND + 1];
    double factor[BAND + 1]; /* of L D L^T: the inverse of D, then L */
    ks_id point;             /* an id at first, then an index */
} row;

typedef struct strand {
    size_t first, end;         /* rows, with the overlaps */
    size_t first_own, end_own; /* rows of the block's own points */
} strand;

struct ks_mass {
    ks_index point_count;
    row *rows;
    size_t row_count, row_capacity;
    strand *strands;
    size_t strand_count;
    ks_halo *halo;
    ks_vec3 *values; /* a copy of this rank's, then the ghosts */
    ks_vec3 *solution;
    double *lumped;
    ks_pool pool;
};

/* The integral of b_i b_j over a segment. */
static void segment_mass(ks_basis basis, double shares[4][4]) {
    const int nodes = 65;
    memset(shares, 0, 16 * sizeof(double));
    for (int node = 0; node < nodes; node++) {
        ks_weights b = ks_basis_weights(basis, (double)node / (nodes - 1), 0);
        for (int i = 0; i < 16; i++) {
            shares[i / 4][i % 4] += ks_simpson_weight(node, nodes) * b.of[i / 4] * b.of[i % 4];
        }
    }
}

/* Appends a piece's rows, with each one's segment's mass parked in its factor. */
static int append_piece(ks_mass *mass, ks_yarn *yarn, const ks_loop *stitch) {
    ks_piece piece = ks_piece_of(&yarn->graph, stitch);
    row *rows = ks_pool_reserve(&mass->pool, mass->rows, &mass->row_capacity,
                                mass->row_count + (size_t)piece.point_count, sizeof *rows);
    if (rows == NULL) {
        return piece.point_count;
    }
    mass->rows = rows;
    const ks_material *m = &yarn->material;
    double density = m->linear_density * ks_yarn_of_zone(m, stitch->zone)->weight;
    ks_id first = ks_numbering_first_point(&yarn->numbering, stitch->id);
    for (int i = 0; i < piece.point_count; i++) {
        double segment = density * ks_piece_rest_length(&piece, i);
        rows[mass->row_count++] = (row){.factor = {segment}, .point = first + i};
    }
    return piece.point_count;
}

/* Lists the strand that starts at stitch `first`, and returns the stitch after its last. */
static size_t list_strand(ks_mass *mass, ks_yarn *yarn, size_t first, size_t block_end) {
    const ks_graph *graph = &yarn->graph;
    strand *s = &mass->strands[mass->strand_count++];
    ks_loop stitch = ks_graph_loop(graph, ks_own_loop(yarn, first));
    for (int points = 0; points < OVERLAP && stitch.entry != KS_TIED_END;) {
        stitch = ks_graph_loop(graph, stitch.previous);
        points += ks_piece_of(graph, &stitch).point_count;
    }
    s->first = mass->row_count;
    while (!ks_same_loop(stitch.id, ks_own_loop(yarn, first))) {
        append_piece(mass, yarn, &stitch);
        stitch = ks_graph_loop(graph, stitch.next);
    }
    s->first_own = mass->row_count;
    append_piece(mass, yarn, &stitch);
    size_t next = first + 1;
    for (; next < block_end && stitch.exit != KS_TIED_END &&
           ks_same_loop(stitch.next, ks_own_loop(yarn, next));
         next++) {
        stitch = ks_graph_loop(graph, stitch.next);
        append_piece(mass, yarn, &stitch);
    }
    s->end_own = mass->row_count;
    for (int points = 0; points < OVERLAP && stitch.exit != KS_TIED_END;) {
        stitch = ks_graph_loop(graph, stitch.next);
        points += append_piece(mass, yarn, &stitch);
    }
    s->end = mass->row_count;
    return next;
}

static void assemble(row *rows, size_t count, double shares[4][4]) {
    for (size_t segment = 1; segment + 2 < count; segment++) {
        for (size_t i = 0; i < 4; i++) {
            for (size_t j = 0; j <= i; j++) {
                rows[segment - 1 + i].matrix[i - j] += rows[segment].factor[0] * shares[i][j];
            }
        }
    }
    /* An end's two points carry almost no yarn, and would ring far faster than the rest. They carry
     * the knot instead; at the end of an overlap, this stands in for the yarn beyond. */
    for (size_t i = 0; i < 2; i++) {
        rows[i].matrix[0] += rows[1].factor[0] / 2;
        rows[count - 1 - i].matrix[0] += rows[count - 3].factor[0] / 2;
    }
}

static void factorise(row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t reach = i < BAND ? i : BAND;
        double pivot = rows[i].matrix[0];
        for (size_t back = reach; back >= 1; back--) {
            const row *other = &rows[i - back];
            double entry = rows[i].matrix[back];
            for (size_t further = back + 1; further <= reach; further++) {
                entry -= rows[i].factor[further] * other->factor[further - back] /
                         rows[i - further].factor[0];
            }
            rows[i].factor[back] = entry * other->factor[0];
            pivot -= entry * rows[i].factor[back];
        }
        rows[i].factor[0] = 1 / pivot;
    }
}

static void lump(ks_mass *mass, const strand *s) {
    for (size_t i = s->first_own; i < s->end_own; i++) {
        const row *r = &mass->rows[i];
        mass->lumped[r->point] = r->matrix[0];
        for (size_t k = 1; k <= BAND; k++) {
            mass->lumped[r->point] += r->matrix[k] + (i + k < s->end ? r[k].matrix[k] : 0);
        }
    }
}

const double *ks_lumped_mass(const ks_mass *mass) {
    return mass->lumped;
}

static bool connect(ks_mass *mass, const ks_layout *layout, ks_error *error) {
    ks_pool scratch = {0};
    ks_id *wanted = KS_NEW(&scratch, ks_id, mass->row_count);
    for (size_t i = 0; wanted != NULL && i < mass->row_count; i++) {
        wanted[i] = mass->rows[i].point;
    }
    bool ok =
        ks_team_agree(layout->team,
                      ks_pool_check(&mass->pool, error) && ks_pool_check(&scratch, error), error) &&
        ks_halo_create(&mass->halo, layout, wanted, mass->row_count, 3, error);
    ks_pool_release(&scratch);
    return ok;
}

bool ks_mass_create(ks_yarn *yarn, ks_error *error) {
    const ks_layout *layout = &yarn->layout;
    ks_mass *mass = yarn->mass = KS_NEW(&yarn->pool, ks_mass, 1);
    strand *strands = KS_NEW(&yarn->pool, strand, yarn->stitch_count);
    if (!ks_team_agree(layout->team, ks_pool_check(&yarn->pool, error), error)) {
        return false;
    }
    *mass = (ks_mass){.point_count = layout->point_count, .strands = strands};
    for (int owned = 0; owned < layout->owned_count; owned++) {
        for (size_t i = yarn->first_stitch[owned]; i < yarn->first_stitch[owned + 1];) {
            i = list_strand(mass, yarn, i, yarn->first_stitch[owned + 1]);
        }
    }
    if (!connect(mass, layout, error)) {
        return false;
    }
    double shares[4][4];
    segment_mass(yarn->material.model.basis, shares);
    size_t longest = 0;
    for (const strand *s = strands; s < strands + mass->strand_count; s++) {
        assemble(mass->rows + s->first, s->end - s->first, shares);
        factorise(mass->rows + s->first, s->end - s->first);
        longest = s->end - s->first > longest ? s->end - s->first : longest;
    }
    for (size_t i = 0; i < mass->row_count; i++) {
        mass->rows[i].point = ks_halo_index_of(mass->halo, mass->rows[i].point);
    }
    mass->values =
        KS_NEW(&mass->pool, ks_vec3, layout->point_count + ks_halo_ghost_count(mass->halo));
    mass->solution = KS_NEW(&mass->pool, ks_vec3, longest);
    mass->lumped = KS_NEW(&mass->pool, double, layout->point_count);
    for (size_t i = 0; mass->lumped != NULL && i < mass->strand_count; i++) {
        lump(mass, &strands[i]);
    }
    return ks_team_agree(layout->team, ks_pool_check(&mass->pool, error), error);
}

static void fetch(ks_mass *mass, const ks_vec3 *vector) {
    ks_halo_fetch_begin(mass->halo, (const double *)vector,
                        (double *)(mass->values + mass->point_count), 3);
    memcpy(mass->values, vector, (size_t)mass->point_count * sizeof *vector);
    ks_halo_fetch_end(mass->halo);
}

static ks_double_quad value_of(const ks_mass *mass, const row *r) {
    const ks_vec3 *v = &mass->values[r->point];
    return (ks_double_quad){v->x, v->y, v->z, 0};
}

void ks_mass_solve(ks_mass *mass, ks_vec3 *vector) {
    fetch(mass, vector);
    for (const strand *s = mass->strands; s < mass->strands + mass->strand_count; s++) {
        ks_double_quad owed[BAND] = {{0}};
        for (size_t i = s->first; i < s->end; i++) {
            const double *l = mass->rows[i].factor;
            ks_double_quad y =
                value_of(mass, &mass->rows[i]) - owed[2] * l[3] - owed[1] * l[2] - owed[0] * l[1];
            owed[2] = owed[1];
            owed[1] = owed[0];
            owed[0] = y;
            mass->solution[i - s->first] = (ks_vec3){y[0] * l[0], y[1] * l[0], y[2] * l[0]};
        }
        memset(owed, 0, sizeof owed);
        for (size_t i = s->end; i-- > s->first_own;) {
            const double *l = mass->rows[i].factor;
            ks_vec3 scaled = mass->solution[i - s->first];
            ks_double_quad x = (ks_double_quad){scaled.x, scaled.y, scaled.z, 0} - owed[0];
            owed[0] = owed[1] + x * l[1];
            owed[1] = owed[2] + x * l[2];
            owed[2] = x * l[3];
            if (i < s->end_own) {
                vector[mass->rows[i].point] = (ks_vec3){x[0], x[1], x[2]};
            }
        }
    }
}

void ks_mass_add_product(ks_mass *mass, const ks_vec3 *vector, double factor, ks_vec3 *sum) {
    fetch(mass, vector);
    for (const strand *s = mass->strands; s < mass->strands + mass->strand_count; s++) {
        for (size_t i = s->first_own; i < s->end_own; i++) {
            const row *r = &mass->rows[i];
            ks_double_quad total = value_of(mass, r) * r->matrix[0];
            for (size_t k = 1; k <= BAND; k++) {
                if (i >= s->first + k) {
                    total += value_of(mass, r - k) * r->matrix[k];
                }
                if (i + k < s->end) {
                    total += value_of(mass, r + k) * r[k].matrix[k];
                }
            }
            sum[r->point] =
                ks_add_scaled(sum[r->point], (ks_vec3){total[0], total[1], total[2]}, factor);
        }
    }
}

void ks_mass_destroy(ks_mass *mass) {
    if (mass != NULL) {
        ks_halo_destroy(mass->halo);
        ks_pool_release(&mass->pool);
    }
}
