/* Classes, components and detectors of hyperspectral cubes. A null `bands` uses all, and a null
 * `ignore_value` ignores none. */
#ifndef ROWCOL_C_DETECTION_H
#define ROWCOL_C_DETECTION_H

#include "rowcol/c/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowcol_classify_options {
  size_t struct_size;
  const double* max_angle; /* In radians. Null sets no limit. */
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_classify_options;
#define ROWCOL_CLASSIFY_OPTIONS_INIT \
  { sizeof(rowcol_classify_options), NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL }

/* Finds for each pixel the spectrum at the smallest angle, or -1. */
ROWCOL_API rowcol_status rowcol_classify(const rowcol_array* cube, const rowcol_array* spectra,
                                         const rowcol_classify_options* options, rowcol_array* result);

typedef struct rowcol_components_options {
  size_t struct_size;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const rowcol_array* out;
  const rowcol_array* out_components;
  const rowcol_array* out_variances;
  const rowcol_array* out_mean;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_components_options;
#define ROWCOL_COMPONENTS_OPTIONS_INIT \
  { sizeof(rowcol_components_options), NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL }

/* Computes `count` principal components of a cube.
 * @param scores Receives each pixel's products with them, after the mean is taken off.
 * @param components Receives the components, count x bands.
 * @param variances Receives the variances of the scores.
 * @param mean Receives the mean spectrum. */
ROWCOL_API rowcol_status rowcol_pca(const rowcol_array* cube, int64_t count,
                                    const rowcol_components_options* options, rowcol_array* scores,
                                    rowcol_array* components, rowcol_array* variances, rowcol_array* mean);

/* Computes `count` components of the minimum noise fraction transform. `scores`, `components`, `variances`
 * and `mean` are as for rowcol_pca. */
ROWCOL_API rowcol_status rowcol_mnf(const rowcol_array* cube, int64_t count,
                                    const rowcol_components_options* options, rowcol_array* scores,
                                    rowcol_array* components, rowcol_array* variances, rowcol_array* mean);

enum {
  ROWCOL_DETECTOR_AUTO = 0,
  ROWCOL_DETECTOR_RX = 1,
  ROWCOL_DETECTOR_ACE = 2,
  ROWCOL_DETECTOR_MATCHED = 3
};

typedef struct rowcol_detect_options {
  size_t struct_size;
  const rowcol_array* target; /* A spectrum, or for ACE also count x bands. Null for RX. */
  int method;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_detect_options;
#define ROWCOL_DETECT_OPTIONS_INIT                                                                          \
  {                                                                                                         \
    sizeof(rowcol_detect_options), NULL, ROWCOL_DETECTOR_AUTO, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, \
        NULL                                                                                                \
  }

/* Scores each pixel as an anomaly or as a target. */
ROWCOL_API rowcol_status rowcol_detect(const rowcol_array* cube, const rowcol_detect_options* options,
                                       rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
