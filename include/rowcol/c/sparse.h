/* Sparse matrices and their products. */
#ifndef ROWCOL_C_SPARSE_H
#define ROWCOL_C_SPARSE_H

#include "rowcol/c/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowcol_sparse rowcol_sparse;

typedef struct rowcol_sparse_options {
  size_t struct_size;
  const char* device;
  void* stream;
} rowcol_sparse_options;
#define ROWCOL_SPARSE_OPTIONS_INIT \
  { sizeof(rowcol_sparse_options), NULL, NULL }

/* Release each matrix with rowcol_sparse_free. */
ROWCOL_API rowcol_status rowcol_sparse_from_csr(int64_t row_count, int64_t column_count,
                                                const rowcol_array* indptr, const rowcol_array* indices,
                                                const rowcol_array* values,
                                                const rowcol_sparse_options* options, rowcol_sparse** result);
ROWCOL_API rowcol_status rowcol_sparse_from_coo(int64_t row_count, int64_t column_count,
                                                const rowcol_array* rows, const rowcol_array* cols,
                                                const rowcol_array* values,
                                                const rowcol_sparse_options* options, rowcol_sparse** result);
ROWCOL_API void rowcol_sparse_free(rowcol_sparse* matrix);

typedef struct rowcol_with_values_options {
  size_t struct_size;
  void* stream;
} rowcol_with_values_options;
#define ROWCOL_WITH_VALUES_OPTIONS_INIT \
  { sizeof(rowcol_with_values_options), NULL }

ROWCOL_API rowcol_status rowcol_sparse_with_values(const rowcol_sparse* matrix, const rowcol_array* values,
                                                   const rowcol_with_values_options* options,
                                                   rowcol_sparse** result);

typedef struct rowcol_sparse_description {
  size_t struct_size;
  int64_t shape[2];
  int64_t nnz;
  int64_t nbytes;
  rowcol_dtype dtype;
  rowcol_place place;
} rowcol_sparse_description;
#define ROWCOL_SPARSE_DESCRIPTION_INIT \
  { sizeof(rowcol_sparse_description), {0, 0}, 0, 0, ROWCOL_DEFAULT_DTYPE, ROWCOL_HOST }

/* Fills a description that was started from its _INIT macro. */
ROWCOL_API rowcol_status rowcol_sparse_describe(const rowcol_sparse* matrix,
                                                rowcol_sparse_description* result);

typedef struct rowcol_to_csr_options {
  size_t struct_size;
  const rowcol_array* out_indptr;
  const rowcol_array* out_indices;
  const rowcol_array* out_values;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_to_csr_options;
#define ROWCOL_TO_CSR_OPTIONS_INIT \
  { sizeof(rowcol_to_csr_options), NULL, NULL, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_sparse_to_csr(const rowcol_sparse* matrix,
                                              const rowcol_to_csr_options* options, rowcol_array* indptr,
                                              rowcol_array* indices, rowcol_array* values);

typedef struct rowcol_to_dense_options {
  size_t struct_size;
  const rowcol_array* out;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_to_dense_options;
#define ROWCOL_TO_DENSE_OPTIONS_INIT \
  { sizeof(rowcol_to_dense_options), NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_sparse_to_dense(const rowcol_sparse* matrix,
                                                const rowcol_to_dense_options* options, rowcol_array* result);

typedef struct rowcol_spmv_options {
  size_t struct_size;
  double alpha;
  double alpha_imag;
  double beta;
  double beta_imag;
  const rowcol_array* out;
  int op;
  const char* device;
  void* stream;
  const rowcol_allocator* allocator;
} rowcol_spmv_options;
#define ROWCOL_SPMV_OPTIONS_INIT \
  { sizeof(rowcol_spmv_options), 1, 0, 0, 0, NULL, ROWCOL_OP_NONE, NULL, NULL, NULL }

ROWCOL_API rowcol_status rowcol_spmv(const rowcol_sparse* matrix, const rowcol_array* x,
                                     const rowcol_spmv_options* options, rowcol_array* result);

#ifdef __cplusplus
}
#endif

#endif
