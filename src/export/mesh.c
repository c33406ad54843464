#include "export/mesh.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "export/little_endian.h"
#include "store/ownership.h"

#define MATERIAL "newmtl colour_"

/* The header is written again when the counts are known; a comment pads it to one length. */
static void put_ply_header(const ks_mesh *mesh) {
    int digits = snprintf(NULL, 0, "%" PRId64 "%" PRId64, mesh->vertex_count, mesh->triangle_count);
    fprintf(mesh->file.stream,
            "ply\nformat binary_little_endian 1.0\ncomment knitsim, in mm%*s\n"
            "element vertex %" PRId64 "\n"
            "property float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\n"
            "element face %" PRId64 "\nproperty list uchar int vertex_indices\nend_header\n",
            40 - digits, "", mesh->vertex_count, mesh->triangle_count);
}

/* In an .obj, a space would end the name and a hash would start a comment. */
static bool open_materials(ks_mesh *mesh, const char *path, ks_error *error) {
    char folder[KS_PATH_SIZE];
    char name[KS_PATH_SIZE];
    const char *own_name = ks_path_split(folder, path);
    const char *dot = strrchr(own_name, '.');
    snprintf(name, sizeof name, "%.*s.mtl",
             (int)(dot ? (size_t)(dot - own_name) : strlen(own_name)), own_name);
    for (char *letter = name; *letter != '\0'; letter++) {
        if (isspace((unsigned char)*letter) || *letter == '#') {
            *letter = '_';
        }
    }
    if (!ks_bears_mark(folder, name, MATERIAL)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "the colours of %s would replace %s beside it, which knitsim did not write. "
                       "Move that, or give another name",
                       path, name);
    }
    fprintf(mesh->file.stream, "# knitsim, in mm\nmtllib %s\n", name);
    return ks_atomic_open_in(&mesh->beside, folder, name, error);
}

static bool open_spool(ks_mesh *mesh, ks_error *error) {
    put_ply_header(mesh);
    return ks_atomic_open(&mesh->beside, mesh->file.partial, error);
}

bool ks_mesh_open(ks_mesh *mesh, const char *path, ks_mesh_format format, ks_error *error) {
    *mesh = (ks_mesh){.format = format};
    if (!ks_atomic_open(&mesh->file, path, error)) {
        return false;
    }
    bool ok = format == KS_MESH_OBJ ? open_materials(mesh, path, error) : open_spool(mesh, error);
    if (!ok) {
        ks_atomic_discard(&mesh->file);
    }
    return ok;
}

int64_t ks_mesh_add_vertex(ks_mesh *mesh, ks_vec3 position, ks_vec3 normal, uint32_t colour) {
    if (mesh->format == KS_MESH_OBJ) {
        fprintf(mesh->file.stream, "v %.4f %.4f %.4f\nvn %.3f %.3f %.3f\n", position.x, position.y,
                position.z, normal.x, normal.y, normal.z);
    } else {
        uint8_t record[6 * sizeof(float) + 3];
        uint8_t *channels = ks_pack_vector(ks_pack_vector(record, position), normal);
        for (int i = 0; i < 3; i++) {
            channels[i] = (uint8_t)(colour >> (16 - 8 * i));
        }
        fwrite(record, sizeof record, 1, mesh->file.stream);
    }
    return mesh->vertex_count++;
}

static void use_material(ks_mesh *mesh, uint32_t colour) {
    fprintf(mesh->file.stream, "usemtl colour_%06" PRIx32 "\n", colour);
    mesh->colour = colour;
    for (int i = 0; i < mesh->palette_count; i++) {
        if (mesh->palette[i] == colour) {
            return;
        }
    }
    if (mesh->palette_count < KS_MESH_PALETTE) { /* past that, a colour is merely defined again */
        mesh->palette[mesh->palette_count++] = colour;
    }
    fprintf(mesh->beside.stream, MATERIAL "%06" PRIx32 "\nKd %.4f %.4f %.4f\nillum 1\n", colour,
            (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

void ks_mesh_add_triangle(ks_mesh *mesh, int64_t a, int64_t b, int64_t c, uint32_t colour) {
    if (mesh->format == KS_MESH_OBJ) {
        if (mesh->triangle_count == 0 || colour != mesh->colour) {
            use_material(mesh, colour);
        }
        fprintf(mesh->file.stream,
                "f %" PRId64 "//%" PRId64 " %" PRId64 "//%" PRId64 " %" PRId64 "//%" PRId64 "\n",
                a + 1, a + 1, b + 1, b + 1, c + 1, c + 1);
    } else {
        uint8_t record[1 + 3 * sizeof(int32_t)] = {3};
        ks_pack_integer(record + 1, (uint64_t)a, 4);
        ks_pack_integer(record + 5, (uint64_t)b, 4);
        ks_pack_integer(record + 9, (uint64_t)c, 4);
        fwrite(record, sizeof record, 1, mesh->beside.stream);
    }
    mesh->triangle_count++;
}

static bool append_spool(ks_mesh *mesh) {
    bool spooled = fflush(mesh->beside.stream) == 0 && !ferror(mesh->beside.stream);
    FILE *spool = spooled ? fopen(mesh->beside.partial, "rb") : NULL;
    if (spool == NULL) {
        return false;
    }
    char bytes[1 << 16];
    while (!feof(spool) && !ferror(spool)) {
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, spool), mesh->file.stream);
    }
    bool whole = !ferror(spool);
    fclose(spool);
    return whole;
}

static bool complete_ply(ks_mesh *mesh, ks_error *error) {
    bool ok = mesh->vertex_count <= INT32_MAX ||
              ks_fail(error, KS_BAD_INPUT,
                      "%s would hold %" PRId64 " vertices, more than a .ply can number. Export a "
                      "region, or lower the resolution",
                      mesh->file.path, mesh->vertex_count);
    ok = ok && ((append_spool(mesh) && fseek(mesh->file.stream, 0, SEEK_SET) == 0) ||
                ks_fail_io(error, "write", mesh->file.path, errno));
    if (ok) {
        put_ply_header(mesh);
    }
    return ok;
}

bool ks_mesh_commit(ks_mesh *mesh, ks_error *error) {
    if (mesh->format == KS_MESH_PLY && !complete_ply(mesh, error)) {
        ks_mesh_discard(mesh);
        return false;
    }
    bool ok = ks_atomic_commit(&mesh->file, error);
    if (ok && mesh->format == KS_MESH_OBJ) {
        return ks_atomic_commit(&mesh->beside, error);
    }
    ks_atomic_discard(&mesh->beside);
    return ok;
}

void ks_mesh_discard(ks_mesh *mesh) {
    ks_atomic_discard(&mesh->beside);
    ks_atomic_discard(&mesh->file);
}
