/* Reductions. */
#ifndef ROWCOL_C_REDUCE_H
#define ROWCOL_C_REDUCE_H

#include "rowcol/c/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowcol_sum_options {
  size_t struct_size;
  int axis; /* The axis to reduce, as in NumPy, or ROWCOL_ALL_AXES. */
  int accuracy;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* axes;   /* Unless null, several axes to reduce in place of `axis`. */
  size_t axis_count; /* The length of `axes`. */
  int keepdims;
  int skip_nan;
} rowcol_sum_options;
#define ROWCOL_SUM_OPTIONS_INIT                                                                             \
  {                                                                                                         \
    sizeof(rowcol_sum_options), ROWCOL_ALL_AXES, ROWCOL_ACCURACY_STANDARD, NULL, NULL, NULL, NULL, NULL, 0, \
        0, 0                                                                                                \
  }

/* Sums the elements along an axis, or all of them. */
ROWCOL_API rowcol_status rowcol_sum(const rowcol_array* a, const rowcol_sum_options* options,
                                    rowcol_array* result);

/* Averages the elements along an axis, or all of them. */
ROWCOL_API rowcol_status rowcol_mean(const rowcol_array* a, const rowcol_sum_options* options,
                                     rowcol_array* result);

typedef struct rowcol_extremum_options {
  size_t struct_size;
  int axis; /* The axis to reduce, as in NumPy, or ROWCOL_ALL_AXES. */
  int magnitude;
  const rowcol_array* out;
  const rowcol_array* out_indices;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  const int* axes;   /* Unless null, several axes to reduce in place of `axis`; not for positions. */
  size_t axis_count; /* The length of `axes`. */
  int keepdims;
  int skip_nan;
} rowcol_extremum_options;
#define ROWCOL_EXTREMUM_OPTIONS_INIT \
  { sizeof(rowcol_extremum_options), ROWCOL_ALL_AXES, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0 }

/* Finds the largest element along an axis, or of the whole array. */
ROWCOL_API rowcol_status rowcol_max(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* result);

/* Finds the smallest element along an axis, or of the whole array. */
ROWCOL_API rowcol_status rowcol_min(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* result);

/* Finds the int64 position of the largest element. */
ROWCOL_API rowcol_status rowcol_argmax(const rowcol_array* a, const rowcol_extremum_options* options,
                                       rowcol_array* result);

/* Finds the int64 position of the smallest element. */
ROWCOL_API rowcol_status rowcol_argmin(const rowcol_array* a, const rowcol_extremum_options* options,
                                       rowcol_array* result);

/* Finds the largest elements, `values`, and their positions, `indices`, in one pass. */
ROWCOL_API rowcol_status rowcol_max_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                               rowcol_array* values, rowcol_array* indices);

/* Finds the smallest elements, `values`, and their positions, `indices`, in one pass. */
ROWCOL_API rowcol_status rowcol_min_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                               rowcol_array* values, rowcol_array* indices);

typedef struct rowcol_variance_options {
  size_t struct_size;
  int axis;          /* The axis to reduce, as in NumPy, or ROWCOL_ALL_AXES. */
  const int* axes;   /* Unless null, several axes to reduce in place of `axis`. */
  size_t axis_count; /* The length of `axes`. */
  int keepdims;
  int skip_nan;
  double ddof; /* The divisor is the number of terms less this. */
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_variance_options;
#define ROWCOL_VARIANCE_OPTIONS_INIT \
  { sizeof(rowcol_variance_options), ROWCOL_ALL_AXES, NULL, 0, 0, 0, 0, NULL, NULL, NULL, NULL }

/* Computes the variance along an axis, or of all elements. */
ROWCOL_API rowcol_status rowcol_var(const rowcol_array* a, const rowcol_variance_options* options,
                                    rowcol_array* result);

/* Computes the standard deviation along an axis, or of all elements. */
ROWCOL_API rowcol_status rowcol_std(const rowcol_array* a, const rowcol_variance_options* options,
                                    rowcol_array* result);

typedef struct rowcol_norm_options {
  size_t struct_size;
  int axis;          /* The axis to reduce, as in NumPy, or ROWCOL_ALL_AXES. */
  const int* axes;   /* Unless null, several axes to reduce in place of `axis`. */
  size_t axis_count; /* The length of `axes`. */
  int keepdims;
  int skip_nan;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_norm_options;
#define ROWCOL_NORM_OPTIONS_INIT \
  { sizeof(rowcol_norm_options), ROWCOL_ALL_AXES, NULL, 0, 0, 0, NULL, NULL, NULL, NULL }

/* Computes the Euclidean norm along an axis, or of all elements. */
ROWCOL_API rowcol_status rowcol_norm(const rowcol_array* a, const rowcol_norm_options* options,
                                     rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
