/* rowcol for C99. Each call matches the C++ one of the same name, whose header has the details.
 *
 * - A call returns ROWCOL_OK or the kind of its error, and rowcol_last_error() has the message.
 * - `options` may be null. Start from the type's _INIT macro, which also records the struct's size.
 * - `result` is written only on success. Release it with rowcol_free. With `out` it may be null.
 * - The calls under "Files" are in librowcol_io; the others are in librowcol.
 */
#ifndef ROWCOL_H
#define ROWCOL_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "rowcol/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef int rowcol_status;
enum {
  ROWCOL_OK = 0,
  ROWCOL_ERROR_VALUE = 1,
  ROWCOL_ERROR_TYPE = 2,
  ROWCOL_ERROR_MEMORY = 3,
  ROWCOL_ERROR_IO = 4,
  ROWCOL_ERROR_RUNTIME = 5
};

/* The message of this thread's latest call that returns a status, or of a classic routine; "" if it
 * succeeded. It lasts until the thread's next such call. */
ROWCOL_API const char* rowcol_last_error(void);
/* For libraries that build on rowcol and report the same way. Null clears it. */
ROWCOL_API void rowcol_set_last_error(const char* message);

/* Arrays */

typedef int rowcol_dtype;
enum {
  ROWCOL_DEFAULT_DTYPE = 0,
  ROWCOL_INT8,
  ROWCOL_INT16,
  ROWCOL_INT32,
  ROWCOL_INT64,
  ROWCOL_UINT8,
  ROWCOL_UINT16,
  ROWCOL_UINT32,
  ROWCOL_UINT64,
  ROWCOL_FLOAT32,
  ROWCOL_FLOAT64,
  ROWCOL_COMPLEX64,
  ROWCOL_COMPLEX128
};

/* A GPU's index, or one of these. */
typedef int rowcol_place;
enum { ROWCOL_HOST = -1, ROWCOL_DEFAULT_PLACE = -2 };

enum { ROWCOL_MAX_RANK = 32, ROWCOL_ALL_AXES = -2147483647 };

/* Edit a copy's data, shape and strides to slice or transpose it. */
typedef struct rowcol_array {
  void* data;
  rowcol_dtype dtype;
  rowcol_place place;
  int rank;
  int64_t shape[ROWCOL_MAX_RANK];
  int64_t strides[ROWCOL_MAX_RANK]; /* In bytes. */
  void* owner;                      /* Null if the memory is the caller's. */
} rowcol_array;

/* Returns room for a row-major result, or null to make the call fail. */
typedef struct rowcol_allocator {
  void* (*allocate)(void* context, rowcol_dtype dtype, int rank, const int64_t* shape, rowcol_place place);
  void* context;
} rowcol_allocator;

/* Describes the caller's host or GPU memory. Null `strides` means row-major. */
ROWCOL_API rowcol_status rowcol_wrap(const void* data, rowcol_dtype dtype, int rank, const int64_t* shape,
                                     const int64_t* strides, rowcol_array* result);
ROWCOL_API rowcol_status rowcol_empty(rowcol_dtype dtype, int rank, const int64_t* shape, rowcol_place place,
                                      rowcol_array* result);
/* Releases what the array owns, if anything, and clears it. */
ROWCOL_API void rowcol_free(rowcol_array* array);

/* Null and 0 for a number that is no type. */
ROWCOL_API const char* rowcol_dtype_name(rowcol_dtype dtype);
ROWCOL_API int64_t rowcol_dtype_size(rowcol_dtype dtype);
ROWCOL_API rowcol_status rowcol_parse_dtype(const char* name, rowcol_dtype* result);
ROWCOL_API rowcol_status rowcol_promote(rowcol_dtype a, rowcol_dtype b, rowcol_dtype* result);

typedef struct rowcol_copy_options {
  size_t struct_size;
  rowcol_place place;
  rowcol_dtype dtype;
  const rowcol_array* out;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_copy_options;
#define ROWCOL_COPY_OPTIONS_INIT \
  { sizeof(rowcol_copy_options), ROWCOL_DEFAULT_PLACE, ROWCOL_DEFAULT_DTYPE, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_copy(const rowcol_array* source, const rowcol_copy_options* options,
                                     rowcol_array* result);

enum { ROWCOL_UNIFORM = 0, ROWCOL_NORMAL = 1 };

typedef struct rowcol_random_options {
  size_t struct_size;
  rowcol_dtype dtype;
  int distribution;
  uint64_t seed;
} rowcol_random_options;
#define ROWCOL_RANDOM_OPTIONS_INIT \
  { sizeof(rowcol_random_options), ROWCOL_FLOAT64, ROWCOL_UNIFORM, 0 }

ROWCOL_API rowcol_status rowcol_random(int rank, const int64_t* shape, const rowcol_random_options* options,
                                       rowcol_array* result);

/* Reductions and transpose. `device` is "auto", "cpu", "gpu", "gpu:N", or null for the default. */

enum { ROWCOL_ACCURACY_STANDARD = 0, ROWCOL_ACCURACY_HIGH = 1 };

typedef struct rowcol_sum_options {
  size_t struct_size;
  int axis;
  int accuracy;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_sum_options;
#define ROWCOL_SUM_OPTIONS_INIT \
  { sizeof(rowcol_sum_options), ROWCOL_ALL_AXES, ROWCOL_ACCURACY_STANDARD, NULL, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_sum(const rowcol_array* a, const rowcol_sum_options* options,
                                    rowcol_array* result);
ROWCOL_API rowcol_status rowcol_mean(const rowcol_array* a, const rowcol_sum_options* options,
                                     rowcol_array* result);

typedef struct rowcol_extremum_options {
  size_t struct_size;
  int axis;
  int magnitude;
  const rowcol_array* out;
  const rowcol_array* out_indices;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_extremum_options;
#define ROWCOL_EXTREMUM_OPTIONS_INIT \
  { sizeof(rowcol_extremum_options), ROWCOL_ALL_AXES, 0, NULL, NULL, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_max(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* result);
ROWCOL_API rowcol_status rowcol_min(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* result);
ROWCOL_API rowcol_status rowcol_argmax(const rowcol_array* a, const rowcol_extremum_options* options,
                                       rowcol_array* result);
ROWCOL_API rowcol_status rowcol_argmin(const rowcol_array* a, const rowcol_extremum_options* options,
                                       rowcol_array* result);
ROWCOL_API rowcol_status rowcol_max_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                               rowcol_array* values, rowcol_array* indices);
ROWCOL_API rowcol_status rowcol_min_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                               rowcol_array* values, rowcol_array* indices);

typedef struct rowcol_transpose_options {
  size_t struct_size;
  int conjugate;
  const rowcol_array* out;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_transpose_options;
#define ROWCOL_TRANSPOSE_OPTIONS_INIT \
  { sizeof(rowcol_transpose_options), 0, NULL, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_transpose(const rowcol_array* a, const rowcol_transpose_options* options,
                                          rowcol_array* result);

/* Products */

enum { ROWCOL_OP_NONE = 0, ROWCOL_OP_TRANSPOSE = 1, ROWCOL_OP_ADJOINT = 2 };
enum { ROWCOL_ALGORITHM_AUTO = 0, ROWCOL_ALGORITHM_VENDOR = 1 };

typedef struct rowcol_matmul_options {
  size_t struct_size;
  double alpha;
  double alpha_imag;
  double beta;
  double beta_imag;
  const rowcol_array* out;
  int op_a;
  int op_b;
  int accuracy;
  int algorithm;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_matmul_options;
#define ROWCOL_MATMUL_OPTIONS_INIT                                                   \
  {                                                                                  \
    sizeof(rowcol_matmul_options), 1, 0, 0, 0, NULL, ROWCOL_OP_NONE, ROWCOL_OP_NONE, \
        ROWCOL_ACCURACY_STANDARD, ROWCOL_ALGORITHM_AUTO, NULL, NULL, NULL            \
  }

ROWCOL_API rowcol_status rowcol_matmul(const rowcol_array* a, const rowcol_array* b,
                                       const rowcol_matmul_options* options, rowcol_array* result);

/* Devices and reports. The library owns these structs and may add fields at their ends. */

typedef struct rowcol_device_info {
  const char* id;
  const char* description;
  const char* problem; /* "" if the device is usable. */
  const char* blas;
} rowcol_device_info;

/* Device `position`: the CPU, then each GPU; null after the last. It lasts until the thread asks again. */
ROWCOL_API rowcol_status rowcol_device(int position, const rowcol_device_info** result);
ROWCOL_API int rowcol_gpu_available(void);
ROWCOL_API rowcol_place rowcol_locate(const void* pointer);
ROWCOL_API rowcol_status rowcol_synchronize(rowcol_place place, void* stream);
ROWCOL_API rowcol_status rowcol_set_gpu_memory_limit(int64_t bytes);
ROWCOL_API rowcol_status rowcol_release_gpu_memory(void);
ROWCOL_API void rowcol_count_gpu_startup(int enabled);
ROWCOL_API const char* rowcol_version(void);

typedef struct rowcol_profile rowcol_profile;

typedef struct rowcol_call_report {
  const char* operation;
  const char* device;
  const char* algorithm;
  double total_seconds;
  double kernel_seconds;
  double transfer_seconds;
  int64_t peak_gpu_bytes;
} rowcol_call_report;

/* Records this thread's calls until it is stopped or freed. */
ROWCOL_API rowcol_status rowcol_profile_start(rowcol_profile** result);
ROWCOL_API void rowcol_profile_stop(rowcol_profile* profile);
/* Null after the last. It lasts until the profile is read again or records another call. */
ROWCOL_API const rowcol_call_report* rowcol_profile_call(rowcol_profile* profile, int64_t position);
ROWCOL_API void rowcol_profile_free(rowcol_profile* profile);

/* Files */

typedef struct rowcol_load_options {
  size_t struct_size;
  rowcol_dtype dtype;
  int rank;
  const int64_t* shape; /* Null leaves it to the file. */
  /* Called with a sentence for each thing that was assumed or skipped. */
  void (*note)(void* context, const char* sentence);
  void* note_context;
} rowcol_load_options;
#define ROWCOL_LOAD_OPTIONS_INIT \
  { sizeof(rowcol_load_options), ROWCOL_DEFAULT_DTYPE, 0, NULL, NULL, NULL }

typedef struct rowcol_file_description {
  const char* format;
  rowcol_dtype dtype;
  int rank;
  const int64_t* shape;
} rowcol_file_description;

enum { ROWCOL_CSV = 0, ROWCOL_JSON = 1 };

ROWCOL_API rowcol_status rowcol_load(const char* path, const rowcol_load_options* options,
                                     rowcol_array* result);
ROWCOL_API rowcol_status rowcol_save(const char* path, const rowcol_array* array);
ROWCOL_API rowcol_status rowcol_check_save_path(const char* path);
ROWCOL_API rowcol_status rowcol_create(const char* path, rowcol_dtype dtype, int rank, const int64_t* shape,
                                       rowcol_array* result);
/* The library owns the description, which lasts until the thread asks again. */
ROWCOL_API rowcol_status rowcol_file_info(const char* path, const rowcol_load_options* options,
                                          const rowcol_file_description** result);
ROWCOL_API rowcol_status rowcol_print(FILE* stream, const rowcol_array* array, int format);

#ifdef __cplusplus
}
#endif

#endif
