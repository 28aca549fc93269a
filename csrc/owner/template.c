#include "owner/template.h"

#include <stdlib.h>
#include <string.h>

#include "base/pack.h"
#include "base/patch.h"
#include "describe/verifier.h"

#define KIND "template"
enum { VERSION = 1, LANDMARK_VALUES = 2 * FACEAA_LANDMARK_COUNT };

static faceaa_status allocate(const char *name, size_t name_bytes, uint32_t fingerprint,
                              int dimension, int capacity, faceaa_template **owner) {
    *owner = NULL;
    if (name_bytes >= FACEAA_MAX_FEATURES_NAME || dimension < 1 || dimension > FACEAA_MAX_DIMENSION)
        return FACEAA_ERROR_LIMIT;
    faceaa_template *made = calloc(1, sizeof *made);
    if (!made) return FACEAA_ERROR_MEMORY;
    memcpy(made->features, name, name_bytes);
    made->fingerprint = fingerprint;
    made->dimension = dimension;
    made->crops = malloc(capacity * sizeof *made->crops);
    made->vectors = malloc((size_t)capacity * dimension * sizeof *made->vectors);
    if (made->crops && made->vectors)
        *owner = made;
    else
        faceaa_template_free(made);
    return *owner ? FACEAA_OK : FACEAA_ERROR_MEMORY;
}

faceaa_status faceaa_template_create(const faceaa_models *models, int capacity,
                                     faceaa_template **owner) {
    *owner = NULL;
    if (!models || !models->features || !*models->features || !models->describer.describe)
        return FACEAA_ERROR_ARGUMENT;
    return allocate(models->features, strlen(models->features), models->describer.fingerprint,
                    models->describer.dimension, capacity, owner);
}

void faceaa_template_free(faceaa_template *owner) {
    if (!owner) return;
    free(owner->crops);
    free(owner->vectors);
    free(owner);
}

static size_t pixel_bytes(int32_t channels) { return (size_t)channels * CROP_PIXELS; }

void faceaa_template_append(faceaa_template *owner, const faceaa_crop *crop, const float *vector) {
    memcpy(owner->crops + owner->count, crop,
           offsetof(faceaa_crop, pixels) + pixel_bytes(crop->channels));
    memcpy(faceaa_template_vector(owner, owner->count++), vector,
           owner->dimension * sizeof *vector);
}

faceaa_template_summary faceaa_template_summarise(const faceaa_template *owner) {
    return (faceaa_template_summary){owner->features, owner->fingerprint, owner->count,
                                     owner->dimension, owner->vectors};
}

size_t faceaa_template_scratch_bytes(const faceaa_describer *describer) {
    return faceaa_patch_scratch_bytes(CROP_SIDE, CROP_SIDE, 3) + faceaa_carved_bytes(CROP_PIXELS) +
           faceaa_carved_bytes(describer->scratch_bytes);
}

void faceaa_crop_cut(faceaa_crop *crop, const faceaa_frame *frame, const faceaa_sighting *sighting,
                     void *scratch) {
    const faceaa_image *source = frame->color.pixels ? &frame->color : &frame->gray;
    const faceaa_box box = sighting->face.box;
    const float side = (float)box.width, scale = 2 * side / CROP_SIDE,
                inset = (scale - side - 1) / 2;
    const faceaa_similarity map = {scale, 0, (float)box.x + inset, (float)box.y + inset};
    const faceaa_similarity back = faceaa_similarity_inverse(map);
    faceaa_sample_patch(source, map, crop->pixels, CROP_SIDE, CROP_SIDE, scratch);
    crop->channels = source->channels;
    crop->size = sighting->size;
    for (int i = 0; i < FACEAA_LANDMARK_COUNT; i++) {
        const faceaa_point point = faceaa_similarity_apply(back, sighting->face.landmarks[i]);
        crop->landmarks[i] =
            (faceaa_point){clamp_float(point.x, 0, CROP_SIDE), clamp_float(point.y, 0, CROP_SIDE)};
    }
}

faceaa_status faceaa_crop_describe(const faceaa_crop *crop, const faceaa_describer *describer,
                                   void *scratch, float *vector, float *clarity) {
    faceaa_frame frame = {.gray = {crop->pixels, CROP_SIDE, CROP_SIDE, CROP_SIDE, 1}};
    if (crop->channels == 3) {
        frame.color = (faceaa_image){crop->pixels, 3 * CROP_SIDE, CROP_SIDE, CROP_SIDE, 3};
        faceaa_luma(&frame.color, faceaa_carve(&scratch, CROP_PIXELS), CROP_PIXELS, &frame.gray);
    }
    faceaa_face face = {.box = {CROP_SIDE / 4, CROP_SIDE / 4, CROP_SIDE / 2, CROP_SIDE / 2},
                        .confidence = 1};
    memcpy(face.landmarks, crop->landmarks, sizeof face.landmarks);
    const faceaa_status status =
        describer->describe(describer->model, &frame, &face,
                            faceaa_carve(&scratch, describer->scratch_bytes), vector, clarity);
    return status || faceaa_is_unit(vector, describer->dimension) ? status : FACEAA_ERROR_NO_FACE;
}

faceaa_status faceaa_template_derive(const faceaa_template *owner, const faceaa_models *models,
                                     faceaa_template **derived) {
    *derived = NULL;
    if (!owner) return FACEAA_ERROR_ARGUMENT;
    faceaa_template *copy;
    faceaa_status status = faceaa_template_create(models, owner->count, &copy);
    if (status) return status;
    const int current =
        copy->fingerprint == owner->fingerprint && copy->dimension == owner->dimension;
    void *scratch = malloc(faceaa_template_scratch_bytes(&models->describer));
    if (!scratch) status = FACEAA_ERROR_MEMORY;
    for (int index = 0; !status && index < owner->count; index++) {
        float vector[FACEAA_MAX_DIMENSION];
        if (!current)
            status = faceaa_crop_describe(owner->crops + index, &models->describer, scratch, vector,
                                          NULL);
        if (!status)
            faceaa_template_append(copy, owner->crops + index,
                                   current ? faceaa_template_vector(owner, index) : vector);
    }
    free(scratch);
    if (status)
        faceaa_template_free(copy);
    else
        *derived = copy;
    return status;
}

faceaa_status faceaa_template_save(const faceaa_template *owner, void *bytes, size_t capacity,
                                   size_t *size) {
    if (!owner || !size) return FACEAA_ERROR_ARGUMENT;
    const size_t count = (size_t)owner->count;
    float sizes[FACEAA_MAX_CROPS], landmarks[FACEAA_MAX_CROPS][LANDMARK_VALUES];
    faceaa_array arrays[5 + FACEAA_MAX_CROPS] = {
        {"features", FACEAA_U8, strlen(owner->features), owner->features},
        {"fingerprint", FACEAA_I32, 1, &owner->fingerprint},
        {"vectors", FACEAA_F32, count * owner->dimension, owner->vectors},
        {"sizes", FACEAA_F32, count, sizes},
        {"landmarks", FACEAA_F32, count * LANDMARK_VALUES, landmarks},
    };
    for (size_t index = 0; index < count; index++) {
        const faceaa_crop *crop = owner->crops + index;
        sizes[index] = crop->size;
        memcpy(landmarks[index], crop->landmarks, sizeof *landmarks);
        arrays[5 + index] =
            (faceaa_array){"crop", FACEAA_U8, pixel_bytes(crop->channels), crop->pixels};
    }
    *size = faceaa_pack_write(KIND, VERSION, arrays, (uint32_t)(5 + count), bytes, capacity);
    return bytes && capacity < *size ? FACEAA_ERROR_ARGUMENT : FACEAA_OK;
}

static faceaa_status unpack(const faceaa_pack *pack, faceaa_template **owner) {
    size_t name_bytes, count, vector_values;
    const char *name = faceaa_pack_find(pack, "features", FACEAA_U8, &name_bytes);
    const uint32_t *fingerprint = faceaa_pack_exact(pack, "fingerprint", FACEAA_I32, 1);
    const float *vectors = faceaa_pack_find(pack, "vectors", FACEAA_F32, &vector_values);
    const float *sizes = faceaa_pack_find(pack, "sizes", FACEAA_F32, &count);
    const float *landmarks =
        faceaa_pack_exact(pack, "landmarks", FACEAA_F32, count * LANDMARK_VALUES);
    if (!name_bytes || memchr(name, 0, name_bytes) || !fingerprint || !landmarks || !count ||
        count > FACEAA_MAX_CROPS || !vector_values || vector_values % count)
        return FACEAA_ERROR_DAMAGED;
    const faceaa_status status =
        allocate(name, name_bytes, *fingerprint, (int)(vector_values / count), (int)count, owner);
    if (status) return status;

    faceaa_template *made = *owner;
    memcpy(made->vectors, vectors, vector_values * sizeof *vectors);
    for (size_t i = 0; i < count * LANDMARK_VALUES; i++)
        if (landmarks[i] < 0 || landmarks[i] > CROP_SIDE) return FACEAA_ERROR_DAMAGED;
    for (uint32_t index = 0; index < pack->array_count; index++) {
        const faceaa_array array = faceaa_pack_array(pack, index);
        if (strcmp(array.name, "crop")) continue;
        const int at = made->count;
        if ((size_t)at == count || array.type != FACEAA_U8 ||
            (array.count != pixel_bytes(1) && array.count != pixel_bytes(3)) || sizes[at] <= 0 ||
            !faceaa_is_unit(faceaa_template_vector(made, at), made->dimension))
            return FACEAA_ERROR_DAMAGED;
        faceaa_crop *crop = made->crops + made->count++;
        crop->channels = (int32_t)(array.count / CROP_PIXELS);
        crop->size = sizes[at];
        memcpy(crop->landmarks, landmarks + at * LANDMARK_VALUES, sizeof crop->landmarks);
        memcpy(crop->pixels, array.values, array.count);
    }
    return (size_t)made->count == count ? FACEAA_OK : FACEAA_ERROR_DAMAGED;
}

faceaa_status faceaa_template_load(const void *bytes, size_t size, faceaa_template **owner) {
    faceaa_pack pack;
    *owner = NULL;
    faceaa_status status = faceaa_pack_open(&pack, bytes, size, KIND, VERSION);
    if (!status) status = unpack(&pack, owner);
    faceaa_pack_close(&pack);
    if (status) {
        faceaa_template_free(*owner);
        *owner = NULL;
    }
    return status;
}
