/* Hyperspectral cubes. A null `bands` uses all, and a null `ignore_value` ignores none. */
#ifndef ROWCOL_C_SPECTRAL_H
#define ROWCOL_C_SPECTRAL_H

#include "rowcol/c/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A callback that reports a long call's progress. Returning anything but 0 ends the call with
 * ROWCOL_ERROR_RUNTIME. */
typedef int (*rowcol_progress)(void* context, int64_t done, int64_t total);

enum {
  ROWCOL_METHOD_SGA = 0,
  ROWCOL_METHOD_NFINDR = 1,
  ROWCOL_METHOD_ATGP = 2,
  ROWCOL_METHOD_VCA = 3,
  ROWCOL_METHOD_PURIFIED = 4
};

typedef struct rowcol_endmembers_options {
  size_t struct_size;
  int64_t count; /* 0 estimates it. */
  int method;
  int64_t first; /* -1 leaves it to the method. */
  uint64_t seed;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  rowcol_progress progress;
  void* progress_context; /* Passed to `progress`. */
  const rowcol_array* out;
  const rowcol_array* out_spectra;
  const rowcol_array* out_log_volumes;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_endmembers_options;
#define ROWCOL_ENDMEMBERS_OPTIONS_INIT                                                                     \
  {                                                                                                        \
    sizeof(rowcol_endmembers_options), 0, ROWCOL_METHOD_SGA, -1, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, \
        NULL, NULL, NULL, NULL, NULL, NULL                                                                 \
  }

/* Finds the purest pixels of a cube. ROWCOL_METHOD_PURIFIED gives weighted means of the nearly pure pixels,
 * in floating point, and the positions of greatest weight.
 * @param indices Receives their flat row-major positions.
 * @param spectra Receives their spectra.
 * @param log_volumes Receives the natural logarithm of the simplex's volume after each. */
ROWCOL_API rowcol_status rowcol_endmembers(const rowcol_array* cube, const rowcol_endmembers_options* options,
                                           rowcol_array* indices, rowcol_array* spectra,
                                           rowcol_array* log_volumes);

enum { ROWCOL_COUNT_HYSIME = 0, ROWCOL_COUNT_MISFIT = 1 };

typedef struct rowcol_count_endmembers_options {
  size_t struct_size;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const char* device;
  void* stream;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
  int method;
} rowcol_count_endmembers_options;
#define ROWCOL_COUNT_ENDMEMBERS_OPTIONS_INIT \
  { sizeof(rowcol_count_endmembers_options), NULL, NULL, 0, NULL, NULL, NULL, NULL, ROWCOL_COUNT_HYSIME }

/* Estimates the number of endmembers, and writes it to `count`. */
ROWCOL_API rowcol_status rowcol_count_endmembers(const rowcol_array* cube,
                                                 const rowcol_count_endmembers_options* options,
                                                 int64_t* count);

enum {
  ROWCOL_CONSTRAINT_FULL = 0,
  ROWCOL_CONSTRAINT_NONNEGATIVE = 1,
  ROWCOL_CONSTRAINT_NONE = 2,
  ROWCOL_CONSTRAINT_SCALED = 3,
  ROWCOL_CONSTRAINT_SUM = 4
};

typedef struct rowcol_unmix_options {
  size_t struct_size;
  int constraint;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  rowcol_progress progress;
  void* progress_context; /* Passed to `progress`. */
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_unmix_options;
#define ROWCOL_UNMIX_OPTIONS_INIT                                                                            \
  {                                                                                                          \
    sizeof(rowcol_unmix_options), ROWCOL_CONSTRAINT_FULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, \
        NULL, NULL                                                                                           \
  }

/* Computes the least-squares abundance of each spectrum in each pixel. */
ROWCOL_API rowcol_status rowcol_unmix(const rowcol_array* cube, const rowcol_array* spectra,
                                      const rowcol_unmix_options* options, rowcol_array* result);

typedef struct rowcol_residual_options {
  size_t struct_size;
  const rowcol_array* mask;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of the cube. Null stands for the last. */
} rowcol_residual_options;
#define ROWCOL_RESIDUAL_OPTIONS_INIT \
  { sizeof(rowcol_residual_options), NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL }

/* Computes the root mean square, over the used bands, of what the mixture leaves of each pixel. */
ROWCOL_API rowcol_status rowcol_residual(const rowcol_array* cube, const rowcol_array* spectra,
                                         const rowcol_array* abundances,
                                         const rowcol_residual_options* options, rowcol_array* result);

typedef struct rowcol_spectral_angle_options {
  size_t struct_size;
  const int64_t* bands;
  size_t band_count; /* The length of `bands`. */
  const double* ignore_value;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* bands_axis; /* Of `a`. Null stands for the last. */
} rowcol_spectral_angle_options;
#define ROWCOL_SPECTRAL_ANGLE_OPTIONS_INIT \
  { sizeof(rowcol_spectral_angle_options), NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL }

/* Computes the angle in radians between every spectrum of `a` and every spectrum of `b`. */
ROWCOL_API rowcol_status rowcol_spectral_angle(const rowcol_array* a, const rowcol_array* b,
                                               const rowcol_spectral_angle_options* options,
                                               rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
