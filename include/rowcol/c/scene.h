/* Scenes and spectral libraries as their files describe them. These calls are in librowcol_io. */
#ifndef ROWCOL_C_SCENE_H
#define ROWCOL_C_SCENE_H

#include "rowcol/c/detection.h"
#include "rowcol/c/spectral.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A cube with what its file says about it. */
typedef struct rowcol_scene rowcol_scene;
/* Named spectra. */
typedef struct rowcol_library rowcol_library;

typedef struct rowcol_open_options {
  size_t struct_size;
  const char* variable;
  double scale; /* Multiplies the stored values, in place of the file's own scale. 0 keeps that. */
  /* Called with a sentence for each thing that was assumed or left out. A scene keeps it for the calls on it.
   */
  void (*note)(void* context, const char* sentence);
  void* note_context; /* Passed to `note`. */
} rowcol_open_options;
#define ROWCOL_OPEN_OPTIONS_INIT \
  { sizeof(rowcol_open_options), NULL, 0, NULL, NULL }

/* Each list has an entry for each band, and what the file lacks is null. The library may add fields at the
 * end. */
typedef struct rowcol_scene_description {
  const rowcol_array* cube;        /* As stored, with the bands last. */
  const double* wavelengths;       /* In nanometres. */
  const double* fwhm;              /* In nanometres. */
  const unsigned char* good_bands; /* 0 for each band that is bad or empty. */
  const double* ignore_value;      /* The stored value that marks missing data. */
  const double* scales;            /* A stored value stands for value * scale + offset. */
  const double* offsets;           /* What is added after the scale. */
  const char* crs;                 /* Well-known text. */
  const double* geotransform;      /* Six numbers, in GDAL's order. */
} rowcol_scene_description;

/* What the file lacks is null. The library may add fields at the end. */
typedef struct rowcol_library_description {
  const rowcol_array* spectra;      /* Count x bands, as stored, with NaN for missing values. */
  const char* const* names;         /* One for each spectrum. */
  const double* wavelengths;        /* In nanometres. */
  const double* scale;              /* What the stored values are multiplied by. */
  const char* const* class_columns; /* The headings of the columns of classes. */
  size_t class_column_count;        /* The length of `class_columns`. */
  const char* const* classes;       /* Each spectrum's class, one column after the other. */
} rowcol_library_description;

/* Opens the cube at `path`. Release the result with rowcol_scene_free. */
ROWCOL_API rowcol_status rowcol_open_scene(const char* path, const rowcol_open_options* options,
                                           rowcol_scene** result);
/* Returns what is known of `scene`, which owns all of it; null for null. */
ROWCOL_API const rowcol_scene_description* rowcol_scene_describe(const rowcol_scene* scene);
/* Releases `scene`, which may be null. */
ROWCOL_API void rowcol_scene_free(rowcol_scene* scene);
/* Writes `array`, which has the rows and columns of `scene`, to `path` with the scene's map. `band_names` has
 * `band_name_count` entries: one for each of the array's bands, or none. */
ROWCOL_API rowcol_status rowcol_scene_save(const rowcol_scene* scene, const char* path,
                                           const rowcol_array* array, const char* const* band_names,
                                           size_t band_name_count);

/* Opens the spectra at `path`. Release the result with rowcol_library_free. */
ROWCOL_API rowcol_status rowcol_open_library(const char* path, const rowcol_open_options* options,
                                             rowcol_library** result);
/* Returns what is known of `library`, which owns all of it; null for null. */
ROWCOL_API const rowcol_library_description* rowcol_library_describe(const rowcol_library* library);
/* Releases `library`, which may be null. */
ROWCOL_API void rowcol_library_free(rowcol_library* library);

/* Puts `spectra`, whose last axis has the `wavelength_count` bands at `wavelengths`, on the `to_count` bands
 * `to`.
 * @param fwhm The width of each new band's Gaussian response, or null to interpolate linearly. */
ROWCOL_API rowcol_status rowcol_resample(const rowcol_array* spectra, const double* wavelengths,
                                         size_t wavelength_count, const double* to, size_t to_count,
                                         const double* fwhm, rowcol_array* result);

/* As rowcol_endmembers for `scene`, with the results `indices`, `spectra` and `log_volumes` in its scaled
 * units. */
ROWCOL_API rowcol_status rowcol_scene_endmembers(const rowcol_scene* scene,
                                                 const rowcol_endmembers_options* options,
                                                 rowcol_array* indices, rowcol_array* spectra,
                                                 rowcol_array* log_volumes);
/* Estimates the number of endmembers in `scene`, and writes it to `count`. */
ROWCOL_API rowcol_status rowcol_scene_count_endmembers(const rowcol_scene* scene,
                                                       const rowcol_count_endmembers_options* options,
                                                       int64_t* count);
/* Computes the abundances in `scene` of either `library` or `spectra`, which have the scene's bands. The
 * other is null. */
ROWCOL_API rowcol_status rowcol_scene_unmix(const rowcol_scene* scene, const rowcol_library* library,
                                            const rowcol_array* spectra, const rowcol_unmix_options* options,
                                            rowcol_array* result);
/* Computes the misfit of each pixel of `scene` under `abundances` of either `library` or `spectra`, in the
 * scene's scaled units. */
ROWCOL_API rowcol_status rowcol_scene_residual(const rowcol_scene* scene, const rowcol_library* library,
                                               const rowcol_array* spectra, const rowcol_array* abundances,
                                               const rowcol_residual_options* options, rowcol_array* result);
/* Computes the angle between each pixel of `scene` and each spectrum of `library`. */
ROWCOL_API rowcol_status rowcol_scene_spectral_angle(const rowcol_scene* scene, const rowcol_library* library,
                                                     const rowcol_spectral_angle_options* options,
                                                     rowcol_array* result);

/* Classifies the pixels of `scene` by either `library` or `spectra`, which have the scene's bands. The other
 * is null. */
ROWCOL_API rowcol_status rowcol_scene_classify(const rowcol_scene* scene, const rowcol_library* library,
                                               const rowcol_array* spectra,
                                               const rowcol_classify_options* options, rowcol_array* result);
/* As rowcol_pca for `count` components of `scene`, with `scores`, `components`, `variances` and `mean` in its
 * scaled units. */
ROWCOL_API rowcol_status rowcol_scene_pca(const rowcol_scene* scene, int64_t count,
                                          const rowcol_components_options* options, rowcol_array* scores,
                                          rowcol_array* components, rowcol_array* variances,
                                          rowcol_array* mean);
/* As rowcol_mnf for `count` components of `scene`, with `scores`, `components`, `variances` and `mean` in its
 * scaled units. */
ROWCOL_API rowcol_status rowcol_scene_mnf(const rowcol_scene* scene, int64_t count,
                                          const rowcol_components_options* options, rowcol_array* scores,
                                          rowcol_array* components, rowcol_array* variances,
                                          rowcol_array* mean);
/* Scores each pixel of `scene`. A `target` that is not null takes the place of the options' own. */
ROWCOL_API rowcol_status rowcol_scene_detect(const rowcol_scene* scene, const rowcol_library* target,
                                             const rowcol_detect_options* options, rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
