/* Files. These calls are in librowcol_io. */
#ifndef ROWCOL_C_FILES_H
#define ROWCOL_C_FILES_H

#include <stdio.h>

#include "rowcol/c/sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a file says about its values. A null pointer or a count of 0 means absent. Text is UTF-8. */
typedef struct rowcol_metadata {
  size_t struct_size;
  const double* wavelengths;
  size_t wavelength_count;
  const char* wavelength_units;
  const double* fwhm;
  size_t fwhm_count;
  const unsigned char* good_bands; /* 0 for each bad band. */
  size_t good_band_count;
  const double* ignore_value;
  const char* const* band_names;
  size_t band_name_count;
  const char* const* spectra_names;
  size_t spectra_name_count;
  const char* description;
  const char* const* map_keys; /* Such as "map info"; rowcol/io.hpp lists them. */
  const char* const* map_values;
  size_t map_count;
} rowcol_metadata;
#define ROWCOL_METADATA_INIT \
  { sizeof(rowcol_metadata), NULL, 0, NULL, NULL, 0, NULL, 0, NULL, NULL, 0, NULL, 0, NULL, NULL, NULL, 0 }

/* One variable of a .mat file. The library may add fields at the end. */
typedef struct rowcol_variable {
  const char* name;
  rowcol_dtype dtype; /* ROWCOL_DEFAULT_DTYPE unless it is numeric or logical. */
  int rank;
  const int64_t* shape;
  int is_sparse;
  const char* matlab_class;
} rowcol_variable;

typedef struct rowcol_load_options {
  size_t struct_size;
  rowcol_dtype dtype;
  int rank;
  const int64_t* shape; /* Null leaves it to the file. */
  /* Called with a sentence for each thing that was assumed or skipped. */
  void (*note)(void* context, const char* sentence);
  void* note_context;
  const char* device;   /* Where a sparse matrix is kept. */
  const char* variable; /* Of a .mat file; null takes the only numeric one that is no scalar. */
  /* These settle what a table leaves open; rowcol/io.hpp describes them. 0 for a character and -1 for a count
   * leave it to the file. */
  char separator;
  char decimal;
  int64_t skip_rows;
  int64_t skip_columns;
} rowcol_load_options;
#define ROWCOL_LOAD_OPTIONS_INIT \
  { sizeof(rowcol_load_options), ROWCOL_DEFAULT_DTYPE, 0, NULL, NULL, NULL, NULL, NULL, 0, 0, -1, -1 }

typedef struct rowcol_save_options {
  size_t struct_size;
  int normalize; /* Scales an image's finite values to the whole range of 8 or 16 bits. */
  /* Called with a sentence for each thing that the file has no place for. */
  void (*note)(void* context, const char* sentence);
  void* note_context;
  const rowcol_metadata* metadata; /* What the format cannot hold is noted, and without `note` is an error. */
  const char* variable; /* For .mat: the one to add or replace. With null, the file holds only "data". */
  void* stream;         /* Whose work on a GPU array is awaited. */
} rowcol_save_options;
#define ROWCOL_SAVE_OPTIONS_INIT \
  { sizeof(rowcol_save_options), 0, NULL, NULL, NULL, NULL, NULL }

typedef struct rowcol_create_options {
  size_t struct_size;
  /* All as for saving. */
  const rowcol_metadata* metadata;
  void (*note)(void* context, const char* sentence);
  void* note_context;
} rowcol_create_options;
#define ROWCOL_CREATE_OPTIONS_INIT \
  { sizeof(rowcol_create_options), NULL, NULL, NULL }

/* The library may add fields at the end. */
typedef struct rowcol_file_description {
  const char* format;
  rowcol_dtype dtype;
  int rank;
  const int64_t* shape;
  int is_sparse;
  const rowcol_metadata* metadata; /* Never null. */
  const rowcol_variable* const* variables;
  size_t variable_count;
  /* The variable described, or null. If loading could not choose one, `dtype` is ROWCOL_DEFAULT_DTYPE. */
  const char* variable;
  const char* const* column_names; /* One for each column of a table with such a heading, or null. */
} rowcol_file_description;

enum { ROWCOL_FORMAT_CSV = 0, ROWCOL_FORMAT_JSON = 1 };

ROWCOL_API rowcol_status rowcol_load(const char* path, const rowcol_load_options* options,
                                     rowcol_array* result);
ROWCOL_API rowcol_status rowcol_save(const char* path, const rowcol_array* array,
                                     const rowcol_save_options* options);
ROWCOL_API rowcol_status rowcol_load_sparse(const char* path, const rowcol_load_options* options,
                                            rowcol_sparse** result);
ROWCOL_API rowcol_status rowcol_save_sparse(const char* path, const rowcol_sparse* matrix,
                                            const rowcol_save_options* options);
ROWCOL_API rowcol_status rowcol_check_save_path(const char* path, const rowcol_save_options* options);
ROWCOL_API rowcol_status rowcol_create(const char* path, rowcol_dtype dtype, int rank, const int64_t* shape,
                                       const rowcol_create_options* options, rowcol_array* result);
ROWCOL_API rowcol_status rowcol_file_info(const char* path, const rowcol_load_options* options,
                                          const rowcol_file_description** result);
/* Also frees all that it points to. Null is allowed. */
ROWCOL_API void rowcol_file_description_free(const rowcol_file_description* description);
ROWCOL_API rowcol_status rowcol_print(FILE* stream, const rowcol_array* array, int format);

#ifdef __cplusplus
}
#endif

#endif
