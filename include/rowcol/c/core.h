/* Errors and arrays. */
#ifndef ROWCOL_C_CORE_H
#define ROWCOL_C_CORE_H

#include <stddef.h>
#include <stdint.h>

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
  ROWCOL_ERROR_RUNTIME = 5,
  ROWCOL_ERROR_LINALG = 6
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

/* Make one with rowcol_wrap or rowcol_empty: in a zeroed struct, `place` says GPU 0. Edit a copy's data,
 * shape and strides to slice or transpose it, and free only one of the two. */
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

enum { ROWCOL_DISTRIBUTION_UNIFORM = 0, ROWCOL_DISTRIBUTION_NORMAL = 1 };

typedef struct rowcol_random_options {
  size_t struct_size;
  rowcol_dtype dtype;
  int distribution;
  uint64_t seed;
} rowcol_random_options;
#define ROWCOL_RANDOM_OPTIONS_INIT \
  { sizeof(rowcol_random_options), ROWCOL_FLOAT64, ROWCOL_DISTRIBUTION_UNIFORM, 0 }

ROWCOL_API rowcol_status rowcol_random(int rank, const int64_t* shape, const rowcol_random_options* options,
                                       rowcol_array* result);

/* Operations */

enum { ROWCOL_ACCURACY_STANDARD = 0, ROWCOL_ACCURACY_HIGH = 1 };

#ifdef __cplusplus
}
#endif

#endif
