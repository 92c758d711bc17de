/* Summed-area tables, smoothing and pooling. A radius, size or stride is {rows, columns}. Negative
 * axes count from the back, so {-2, -1} suits a stack of images. */
#ifndef ROWCOL_C_WINDOW_H
#define ROWCOL_C_WINDOW_H

#include "rowcol/c/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowcol_summed_area_options {
  size_t struct_size;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  int axes[2]; /* Of the rows and the columns. {0, 0} stands for {0, 1}. */
} rowcol_summed_area_options;
#define ROWCOL_SUMMED_AREA_OPTIONS_INIT \
  { sizeof(rowcol_summed_area_options), NULL, NULL, NULL, NULL, {0, 1}, }

/* Computes the summed-area table (integral image). */
ROWCOL_API rowcol_status rowcol_summed_area(const rowcol_array* a, const rowcol_summed_area_options* options,
                                            rowcol_array* result);

typedef struct rowcol_rectangle_sums_options {
  size_t struct_size;
  int check;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  int axes[2]; /* Of the rows and the columns. {0, 0} stands for {0, 1}. */
} rowcol_rectangle_sums_options;
#define ROWCOL_RECTANGLE_SUMS_OPTIONS_INIT \
  { sizeof(rowcol_rectangle_sums_options), 1, NULL, NULL, NULL, NULL, {0, 1}, }

/* Looks up the sums of rectangles of an image in its summed-area table. */
ROWCOL_API rowcol_status rowcol_rectangle_sums(const rowcol_array* table, const rowcol_array* rectangles,
                                               const rowcol_rectangle_sums_options* options,
                                               rowcol_array* result);

enum {
  ROWCOL_BORDER_SHRINK = 0,
  ROWCOL_BORDER_REFLECT = 1,
  ROWCOL_BORDER_NEAREST = 2,
  ROWCOL_BORDER_CONSTANT = 3,
  ROWCOL_BORDER_MIRROR = 4,
  ROWCOL_BORDER_WRAP = 5
};
enum { ROWCOL_ROUNDING_TRUNCATE = 0, ROWCOL_ROUNDING_NEAREST = 1 };

typedef struct rowcol_box_filter_options {
  size_t struct_size;
  int64_t radius[2];
  int border;
  int rounding;
  const rowcol_array* mask;
  rowcol_dtype dtype; /* The type of the means, or ROWCOL_DEFAULT_DTYPE. */
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  int64_t size[2]; /* In place of the radius, and possibly even; or {0, 0}. */
  int axes[2];     /* Of the rows and the columns. {0, 0} stands for {0, 1}. */
} rowcol_box_filter_options;
#define ROWCOL_BOX_FILTER_OPTIONS_INIT                                                               \
  {                                                                                                  \
    sizeof(rowcol_box_filter_options), {1, 1}, ROWCOL_BORDER_SHRINK, ROWCOL_ROUNDING_TRUNCATE, NULL, \
        ROWCOL_DEFAULT_DTYPE, NULL, NULL, NULL, NULL, {0, 0}, {0, 1},                                \
  }

/* Replaces each pixel by the mean of the window around it. */
ROWCOL_API rowcol_status rowcol_box_filter(const rowcol_array* a, const rowcol_box_filter_options* options,
                                           rowcol_array* result);

enum { ROWCOL_POOL_MAX = 0, ROWCOL_POOL_MIN = 1, ROWCOL_POOL_MEAN = 2, ROWCOL_POOL_SUM = 3 };

typedef struct rowcol_pool_options {
  size_t struct_size;
  int64_t stride[2]; /* {0, 0} for the size. */
  int mode;
  rowcol_dtype dtype; /* The type of the means, or ROWCOL_DEFAULT_DTYPE. */
  int rounding;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
  int axes[2]; /* Of the rows and the columns. {0, 0} stands for {0, 1}. */
} rowcol_pool_options;
#define ROWCOL_POOL_OPTIONS_INIT                                                                          \
  {                                                                                                       \
    sizeof(rowcol_pool_options), {0, 0}, ROWCOL_POOL_MAX, ROWCOL_DEFAULT_DTYPE, ROWCOL_ROUNDING_TRUNCATE, \
        NULL, NULL, NULL, NULL, {0, 1},                                                                   \
  }

/* Reduces each window of `size_rows` by `size_columns` pixels to one value. */
ROWCOL_API rowcol_status rowcol_pool(const rowcol_array* a, int64_t size_rows, int64_t size_columns,
                                     const rowcol_pool_options* options, rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
