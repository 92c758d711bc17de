/* rowcol.h from C99. ROWCOL_DEVICE chooses where the calls run. */

#include <math.h>
#include <rowcol/rowcol.h>
#include <string.h>

#include "expect.h"

static const double values[] = {1, -8, 3, 4, 5, 6};
static const int64_t shape[] = {2, 3};

static rowcol_array matrix(void) {
  rowcol_array a = {0};
  EXPECT(rowcol_wrap(values, ROWCOL_FLOAT64, 2, shape, NULL, &a) == ROWCOL_OK);
  return a;
}

/* Element `position` of a row-major result, which it then frees. */
static double take(rowcol_array* array, int position) {
  double value = -999;
  if (array->dtype == ROWCOL_INT64) value = (double)((const int64_t*)array->data)[position];
  if (array->dtype == ROWCOL_FLOAT64) value = ((const double*)array->data)[position];
  rowcol_free(array);
  return value;
}

static int fails(rowcol_status status, rowcol_status expected, const char* start) {
  return status == expected && strstr(rowcol_last_error(), start) == rowcol_last_error();
}

static void test_reductions(void) {
  const rowcol_array a = matrix();
  rowcol_array result = {0};
  rowcol_array indices = {0};
  rowcol_sum_options by_row = ROWCOL_SUM_OPTIONS_INIT;
  rowcol_extremum_options by_size = ROWCOL_EXTREMUM_OPTIONS_INIT;
  by_row.axis = -1;
  by_row.accuracy = ROWCOL_ACCURACY_HIGH;
  by_size.axis = 0;
  by_size.magnitude = 1;
  EXPECT(!rowcol_sum(&a, NULL, &result) && result.rank == 0 && take(&result, 0) == 11);
  EXPECT(!rowcol_mean(&a, &by_row, &result) && take(&result, 1) == 5);
  by_row.keepdims = 1;
  EXPECT(!rowcol_mean(&a, &by_row, &result) && result.rank == 2 && take(&result, 1) == 5);
  by_row.axis_count = 1;
  EXPECT(fails(rowcol_mean(&a, &by_row, &result), ROWCOL_ERROR_VALUE, "mean: axes is null"));
  by_row.struct_size = offsetof(rowcol_sum_options, axes);
  EXPECT(!rowcol_mean(&a, &by_row, &result) && result.rank == 1 && take(&result, 1) == 5);
  EXPECT(!rowcol_max(&a, NULL, &result) && take(&result, 0) == 6);
  EXPECT(!rowcol_min(&a, NULL, &result) && take(&result, 0) == -8);
  EXPECT(!rowcol_argmax(&a, NULL, &result) && take(&result, 0) == 5);
  EXPECT(!rowcol_argmin(&a, NULL, &result) && take(&result, 0) == 1);
  EXPECT(!rowcol_max_with_index(&a, &by_size, &result, &indices) && take(&result, 1) == -8 &&
         take(&indices, 1) == 0);
  EXPECT(!rowcol_min_with_index(&a, &by_size, &result, &indices) && take(&result, 1) == 5 &&
         take(&indices, 1) == 1);
}

static void test_products_and_out(void) {
  const rowcol_array a = matrix();
  rowcol_array turned = {0};
  rowcol_array product = {0};
  rowcol_matmul_options options = ROWCOL_MATMUL_OPTIONS_INIT;
  EXPECT(!rowcol_transpose(&a, NULL, &turned) && turned.shape[0] == 3 && turned.strides[0] == 16);
  EXPECT(!rowcol_matmul(&a, &turned, NULL, &product));
  options.algorithm = ROWCOL_ALGORITHM_VENDOR;
  options.alpha = 2;
  options.beta = 1;
  options.op_b = ROWCOL_OP_TRANSPOSE;
  options.out = &product;
  EXPECT(!rowcol_matmul(&a, &a, &options, NULL));
  EXPECT(!rowcol_matmul(&a, &a, &options, &product) && product.owner != NULL);
  EXPECT(take(&product, 3) == 5 * 77 && take(&turned, 1) == 4);
}

static void* use_buffer(void* context, rowcol_dtype dtype, int rank, const int64_t* sizes,
                        rowcol_place place) {
  return dtype == ROWCOL_FLOAT32 && rank == 2 && sizes[1] == 3 && place == ROWCOL_HOST ? context : NULL;
}

static void test_windows(void) {
  const rowcol_array a = matrix();
  const int32_t bounds[] = {0, 1, 2, 3, 0, 0, 3, 3};
  const uint8_t kept[] = {1, 0, 1, 1, 1, 1};
  const int64_t two_rectangles[] = {2, 4};
  rowcol_array rectangles = {0};
  rowcol_array mask = {0};
  rowcol_array table = {0};
  rowcol_array result = {0};
  rowcol_rectangle_sums_options unchecked = ROWCOL_RECTANGLE_SUMS_OPTIONS_INIT;
  rowcol_box_filter_options box = ROWCOL_BOX_FILTER_OPTIONS_INIT;
  rowcol_pool_options pooling = ROWCOL_POOL_OPTIONS_INIT;
  EXPECT(!rowcol_wrap(bounds, ROWCOL_INT32, 2, two_rectangles, NULL, &rectangles));
  EXPECT(!rowcol_summed_area(&a, NULL, &table) && table.shape[0] == 3 && table.shape[1] == 4);
  EXPECT(fails(rowcol_rectangle_sums(&table, &rectangles, NULL, &result), ROWCOL_ERROR_VALUE,
               "rectangle_sums: rectangle 1"));
  unchecked.check = 0;
  EXPECT(!rowcol_rectangle_sums(&table, &rectangles, &unchecked, &result) && take(&result, 0) == 6);
  EXPECT(take(&table, 11) == 11);

  EXPECT(!rowcol_box_filter(&a, NULL, &result) && take(&result, 0) == 0.5);
  EXPECT(!rowcol_wrap(kept, ROWCOL_UINT8, 2, shape, NULL, &mask));
  box.radius[0] = 0;
  box.border = ROWCOL_BORDER_NEAREST;
  box.mask = &mask;
  EXPECT(!rowcol_box_filter(&a, &box, &result) && take(&result, 2) == 3);
  box.mask = NULL;
  box.radius[0] = 1;
  box.size[0] = 2;
  box.size[1] = 1;
  box.axes[0] = -1;
  box.axes[1] = 0;
  box.border = ROWCOL_BORDER_WRAP;
  EXPECT(!rowcol_box_filter(&a, &box, &result) && take(&result, 0) == 2);
  box.axes[0] = 0; /* As in a struct that was filled with zeros. */
  box.size[0] = 1;
  EXPECT(!rowcol_box_filter(&a, &box, &result) && take(&result, 0) == 1);
  box.border = 6;
  EXPECT(fails(rowcol_box_filter(&a, &box, &result), ROWCOL_ERROR_VALUE, "box_filter: "));

  EXPECT(!rowcol_pool(&a, 2, 2, NULL, &result) && result.shape[1] == 1 && take(&result, 0) == 5);
  pooling.stride[0] = pooling.stride[1] = 1;
  pooling.mode = ROWCOL_POOL_SUM;
  EXPECT(!rowcol_pool(&a, 1, 2, &pooling, &result) && take(&result, 3) == 11);
}

static void test_linear_algebra(void) {
  const double entries[] = {1, 3, 2, 4};
  const double zero = 0;
  const int64_t square[] = {2, 2};
  const int64_t repeated[] = {0, 0};
  rowcol_array a = {0};
  rowcol_array flat = {0};
  rowcol_array first = {0};
  rowcol_array second = {0};
  rowcol_array result = {0};
  rowcol_solve_options unchecked = ROWCOL_SOLVE_OPTIONS_INIT;
  rowcol_lu_options in_place = ROWCOL_LU_OPTIONS_INIT;
  unchecked.check = 0;
  in_place.out = &first;
  in_place.out_pivots = &second;
  EXPECT(!rowcol_wrap(entries, ROWCOL_FLOAT64, 2, square, NULL, &a));
  EXPECT(!rowcol_wrap(&zero, ROWCOL_FLOAT64, 2, square, repeated, &flat));
  EXPECT(!rowcol_det(&a, NULL, &result) && take(&result, 0) == -2);
  EXPECT(!rowcol_inv(&a, NULL, &result) && take(&result, 1) == 1.5);
  EXPECT(!rowcol_solve(&a, &a, NULL, &result) && take(&result, 3) == 1);
  EXPECT(!rowcol_lu(&a, NULL, &first, &second) && !rowcol_lu(&a, &in_place, &first, &second));
  EXPECT(!rowcol_lu_solve(&first, &second, &a, NULL, &result) && take(&result, 0) == 1);
  EXPECT(first.owner != NULL && second.owner != NULL && take(&first, 2) == 0.5 && take(&second, 0) == 1);
  EXPECT(!rowcol_slogdet(&a, NULL, &first, &second) && take(&first, 0) == -1 && take(&second, 0) > 0.69);
  EXPECT(!rowcol_eigh(&a, NULL, &first, &second) && take(&first, 1) > 4.99 && take(&second, 0) != -999);
  EXPECT(!rowcol_eigvals(&a, NULL, &result) && ((const double*)result.data)[2] > 5.37);
  rowcol_free(&result);
  EXPECT(fails(rowcol_inv(&flat, NULL, &result), ROWCOL_ERROR_LINALG, "inv: the matrix is singular"));
  EXPECT(!rowcol_inv(&flat, &unchecked, &result) && isnan(take(&result, 0)));
  EXPECT(fails(rowcol_lu(&a, NULL, &first, NULL), ROWCOL_ERROR_VALUE, "lu: both out_pivots"));
}

static int near(double found, double wanted) { return fabs(found - wanted) < 1e-12; }

static void test_decompositions(void) {
  const double entries[] = {4, 2, 99, 10};
  const int64_t square[] = {2, 2};
  const rowcol_array wide = matrix();
  const double everything = 1;
  rowcol_array a = {0};
  rowcol_array parts[4] = {{0}};
  rowcol_cholesky_options factoring = ROWCOL_CHOLESKY_OPTIONS_INIT;
  rowcol_cho_solve_options solving = ROWCOL_CHO_SOLVE_OPTIONS_INIT;
  rowcol_solve_triangular_options substituting = ROWCOL_SOLVE_TRIANGULAR_OPTIONS_INIT;
  rowcol_qr_options only_r = ROWCOL_QR_OPTIONS_INIT;
  rowcol_svd_options reduced = ROWCOL_SVD_OPTIONS_INIT;
  rowcol_lstsq_options fitting = ROWCOL_LSTSQ_OPTIONS_INIT;
  EXPECT(!rowcol_wrap(entries, ROWCOL_FLOAT64, 2, square, NULL, &a));
  EXPECT(
      fails(rowcol_cholesky(&a, NULL, parts), ROWCOL_ERROR_LINALG, "cholesky: the matrix is not positive"));
  factoring.check = 0;
  EXPECT(!rowcol_cholesky(&a, &factoring, parts) && isnan(take(parts, 0)));
  factoring.upper = solving.upper = 1;
  EXPECT(!rowcol_cholesky(&a, &factoring, parts) && !rowcol_cho_solve(parts, &a, &solving, parts + 1));
  EXPECT(near(take(parts, 3), 3) && near(take(parts + 1, 3), 1));
  substituting.lower = substituting.unit_diagonal = 1;
  EXPECT(!rowcol_solve_triangular(&a, &a, &substituting, parts) && take(parts, 2) == 99 - 4 * 99);

  only_r.mode = ROWCOL_QR_R;
  EXPECT(!rowcol_qr(&wide, &only_r, parts, parts + 1) && parts[0].shape[1] == 0);
  EXPECT(near(take(parts + 1, 0), -sqrt(17)));
  rowcol_free(parts);
  only_r.mode = 3;
  EXPECT(fails(rowcol_qr(&wide, &only_r, parts, parts + 1), ROWCOL_ERROR_VALUE, "qr: "));
  reduced.full_matrices = 0;
  EXPECT(!rowcol_svd(&wide, &reduced, parts, parts + 1, parts + 2) && parts[2].shape[0] == 2);
  reduced.out_values = parts + 1;
  EXPECT(fails(rowcol_svd(&wide, &reduced, parts, NULL, NULL), ROWCOL_ERROR_VALUE, "svd: both out_vh"));
  for (int i = 0; i < 3; ++i) rowcol_free(parts + i);
  fitting.rcond = &everything;
  EXPECT(!rowcol_lstsq(&wide, &a, &fitting, parts, parts + 1, parts + 2, parts + 3));
  EXPECT(take(parts, 5) == 0 && isnan(take(parts + 1, 1)) && take(parts + 2, 0) == 0 &&
         take(parts + 3, 1) > 7.5);
}

/* A program built before these options grew keeps its defaults, whatever lies past its structs. */
static void test_shorter_linear_algebra_options(void) {
  const double entries[] = {2, NAN, 0, 1};
  const int64_t square[] = {2, 2};
  const int64_t turned[] = {8, 16};
  rowcol_array a = {0};
  rowcol_array first = {0};
  rowcol_array second = {0};
  rowcol_eigh_options options = ROWCOL_EIGH_OPTIONS_INIT;
  options.struct_size = offsetof(rowcol_eigh_options, upper);
  options.upper = 1;
  options.check = 0;
  EXPECT(!rowcol_wrap(entries, ROWCOL_FLOAT64, 2, square, NULL, &a));
  EXPECT(!rowcol_eigh(&a, &options, &first, &second) && take(&first, 0) == 1 && take(&second, 0) == 0);
  EXPECT(!rowcol_wrap(entries, ROWCOL_FLOAT64, 2, square, turned, &a));
  EXPECT(
      fails(rowcol_eigh(&a, &options, &first, &second), ROWCOL_ERROR_LINALG, "eigh: the matrix holds NaN"));
}

/* A negative number asks for the end. */
static int note_progress(void* context, int64_t done, int64_t total) {
  if (*(int64_t*)context < 0) return 1;
  *(int64_t*)context = 10 * total + done;
  return 0;
}

static void test_spectra(void) {
  const double pixels[] = {1, 1, NAN, 0, 0, 0, 4, 0, 0, 0, 3, 0, -1, 9, 0};
  const int64_t sizes[] = {5, 3};
  const int64_t bands[] = {0, 1};
  const double ignored = -1;
  int64_t number = 0;
  rowcol_array cube = {0};
  rowcol_array indices = {0};
  rowcol_array spectra = {0};
  rowcol_array result = {0};
  rowcol_endmembers_options search = ROWCOL_ENDMEMBERS_OPTIONS_INIT;
  rowcol_unmix_options fit = ROWCOL_UNMIX_OPTIONS_INIT;
  search.count = 3;
  search.bands = fit.bands = bands;
  search.band_count = fit.band_count = 2;
  search.ignore_value = fit.ignore_value = &ignored;
  search.progress = note_progress;
  search.progress_context = &number;
  EXPECT(!rowcol_wrap(pixels, ROWCOL_FLOAT64, 2, sizes, NULL, &cube));
  number = -1;
  EXPECT(fails(rowcol_endmembers(&cube, &search, &indices, &spectra, &result), ROWCOL_ERROR_RUNTIME,
               "endmembers: the progress callback ended it"));
  number = 0;
  EXPECT(!rowcol_endmembers(&cube, &search, &indices, &spectra, &result) && number == 33);
  EXPECT(take(&indices, 1) == 3 && fabs(take(&result, 2) - log(6)) < 1e-12);
  EXPECT(!rowcol_unmix(&cube, &spectra, &fit, &result) && fabs(take(&result, 0) - 0.25) < 1e-12);
  {
    const int first_axis = 0;
    rowcol_array turned = cube;
    turned.shape[0] = cube.shape[1];
    turned.shape[1] = cube.shape[0];
    turned.strides[0] = cube.strides[1];
    turned.strides[1] = cube.strides[0];
    fit.bands_axis = &first_axis;
    EXPECT(!rowcol_unmix(&turned, &spectra, &fit, &result) && fabs(take(&result, 0) - 0.25) < 1e-12);
    /* An older program's options end before that field. */
    fit.struct_size = offsetof(rowcol_unmix_options, bands_axis);
    EXPECT(!rowcol_unmix(&cube, &spectra, &fit, &result) && fabs(take(&result, 0) - 0.25) < 1e-12);
  }
  EXPECT(!rowcol_spectral_angle(&spectra, &spectra, NULL, &result) &&
         fabs(take(&result, 1) - acos(0)) < 1e-12);
  rowcol_free(&spectra);
  EXPECT(fails(rowcol_count_endmembers(&cube, NULL, NULL), ROWCOL_ERROR_VALUE,
               "count_endmembers: count is null"));
  EXPECT(!rowcol_count_endmembers(&cube, NULL, &number) && number <= 2);
  {
    rowcol_count_endmembers_options suggestion = ROWCOL_COUNT_ENDMEMBERS_OPTIONS_INIT;
    rowcol_endmembers_options means = ROWCOL_ENDMEMBERS_OPTIONS_INIT;
    suggestion.method = ROWCOL_COUNT_MISFIT;
    means.method = ROWCOL_METHOD_PURIFIED;
    suggestion.bands = means.bands = bands;
    suggestion.band_count = means.band_count = 2;
    suggestion.ignore_value = means.ignore_value = &ignored;
    EXPECT(!rowcol_count_endmembers(&cube, &suggestion, &number) && number == 2);
    EXPECT(!rowcol_endmembers(&cube, &means, &indices, &spectra, &result));
    EXPECT(take(&indices, 0) == 2 && fabs(take(&spectra, 0) - 4) < 1e-6 &&
           fabs(take(&result, 1) - log(5)) < 1e-12);
  }
}

static void test_sparse(void) {
  const char* path = "interface_test.mtx";
  const int32_t rows[] = {1, 0, 1};
  const int32_t columns[] = {2, 0, 2};
  const int64_t three = 3;
  rowcol_sparse_description description = ROWCOL_SPARSE_DESCRIPTION_INIT;
  const rowcol_file_description* info = NULL;
  rowcol_array arrays[3] = {{0}};
  rowcol_array parts[3] = {{0}};
  rowcol_array result = {0};
  rowcol_sparse* s = NULL;
  rowcol_sparse* other = NULL;
  rowcol_spmv_options options = ROWCOL_SPMV_OPTIONS_INIT;
  const rowcol_array a = matrix();
  EXPECT(!rowcol_wrap(rows, ROWCOL_INT32, 1, &three, NULL, &arrays[0]) &&
         !rowcol_wrap(columns, ROWCOL_INT32, 1, &three, NULL, &arrays[1]) &&
         !rowcol_wrap(values, ROWCOL_FLOAT64, 1, &three, NULL, &arrays[2]));
  EXPECT(fails(rowcol_sparse_from_coo(2, 2, &arrays[0], &arrays[1], &arrays[2], NULL, &s), ROWCOL_ERROR_VALUE,
               "from_coo: entry 0"));
  EXPECT(!rowcol_sparse_from_coo(2, 3, &arrays[0], &arrays[1], &arrays[2], NULL, &s));
  EXPECT(!rowcol_sparse_describe(s, &description) && description.nnz == 2 && description.shape[1] == 3);
  EXPECT(!rowcol_spmv(s, &arrays[2], NULL, &result) && take(&result, 1) == 12);
  options.op = ROWCOL_OP_TRANSPOSE;
  options.alpha = 2;
  EXPECT(!rowcol_spmv(s, &a, &options, &result) && result.shape[0] == 3 && take(&result, 8) == 48);
  EXPECT(fails(rowcol_spmv(NULL, &a, NULL, &result), ROWCOL_ERROR_VALUE, "spmv: matrix is null"));

  EXPECT(!rowcol_sparse_to_csr(s, NULL, &parts[0], &parts[1], &parts[2]));
  rowcol_sparse_free(s);
  EXPECT(!rowcol_sparse_from_csr(2, 3, &parts[0], &parts[1], &parts[2], NULL, &s));
  EXPECT(!rowcol_sparse_with_values(s, &parts[1], NULL, &other) && !rowcol_save_sparse(path, other, NULL));
  EXPECT(take(&parts[0], 2) == 2 && take(&parts[1], 1) == 2 && take(&parts[2], 0) == -8);
  rowcol_sparse_free(s);
  rowcol_sparse_free(other);
  EXPECT(!rowcol_file_info(path, NULL, &info) && info->is_sparse && !rowcol_load_sparse(path, NULL, &s));
  rowcol_file_description_free(info);
  EXPECT(!rowcol_sparse_to_dense(s, NULL, &result) && take(&result, 5) == 2);
  rowcol_sparse_free(s);
  remove(path);
}

static void test_copies(void) {
  const rowcol_array a = matrix();
  float buffer[6] = {0};
  const rowcol_allocator allocator = {use_buffer, buffer};
  rowcol_array moved = {0};
  rowcol_array back = {0};
  rowcol_copy_options options = ROWCOL_COPY_OPTIONS_INIT;
  options.place = rowcol_gpu_available() ? 0 : ROWCOL_HOST;
  EXPECT(!rowcol_copy(&a, &options, &moved) && rowcol_locate(moved.data) == options.place);
  EXPECT(!rowcol_synchronize(moved.place, NULL));
  options.place = ROWCOL_HOST;
  options.allocator = &allocator;
  EXPECT(
      fails(rowcol_copy(&moved, &options, &back), ROWCOL_ERROR_MEMORY, "copy: the allocator returned null"));
  options.dtype = ROWCOL_FLOAT32;
  EXPECT(!rowcol_copy(&moved, &options, &back) && back.owner == NULL && buffer[1] == -8);
  rowcol_free(&moved);
  EXPECT(!rowcol_random(2, shape, NULL, &moved) && take(&moved, 5) > 0);
  EXPECT(!rowcol_empty(ROWCOL_INT16, 2, shape, ROWCOL_HOST, &moved) && moved.strides[0] == 6);
  rowcol_free(&moved);
  rowcol_free(&moved);
  int threads = 0;
  EXPECT(!rowcol_thread_count(&threads) && threads > 0);
  EXPECT(!rowcol_set_gpu_memory_limit(-1) && !rowcol_release_gpu_memory());
}

static void test_errors(void) {
  rowcol_array a = matrix();
  rowcol_array result = {0};
  rowcol_sum_options options = ROWCOL_SUM_OPTIONS_INIT;
  EXPECT(fails(rowcol_matmul(&a, &a, NULL, &result), ROWCOL_ERROR_VALUE,
               "matmul: inner sizes differ: 2x3 times 2x3"));
  EXPECT(result.data == NULL);
  EXPECT(fails(rowcol_sum(NULL, NULL, &result), ROWCOL_ERROR_VALUE, "sum: a is null"));
  EXPECT(fails(rowcol_sum(&a, NULL, NULL), ROWCOL_ERROR_VALUE, "sum: both out and"));
  options.device = "tpu";
  EXPECT(fails(rowcol_sum(&a, &options, &result), ROWCOL_ERROR_VALUE, "sum: unknown device \"tpu\""));
  options.struct_size = 0;
  EXPECT(fails(rowcol_sum(&a, &options, &result), ROWCOL_ERROR_VALUE, "sum: the options' struct_size is 0"));
  /* What an older header would have passed: the later fields get their defaults. */
  options.struct_size = offsetof(rowcol_sum_options, device);
  EXPECT(!rowcol_sum(&a, &options, &result) && take(&result, 0) == 11 && rowcol_last_error()[0] == '\0');
  a.dtype = 77;
  EXPECT(fails(rowcol_sum(&a, NULL, &result), ROWCOL_ERROR_TYPE, "sum: unknown element type 77"));
  a.rank = 33;
  EXPECT(fails(rowcol_sum(&a, NULL, &result), ROWCOL_ERROR_VALUE, "sum: the rank is 33"));
}

static void test_descriptions(void) {
  const rowcol_array a = matrix();
  rowcol_array result = {0};
  rowcol_dtype dtype = 0;
  rowcol_profile* profile = NULL;
  const rowcol_device_info* device = NULL;
  EXPECT(!rowcol_parse_dtype("int32", &dtype) && !rowcol_promote(dtype, ROWCOL_COMPLEX64, &dtype));
  EXPECT(strcmp(rowcol_dtype_name(dtype), "complex128") == 0 && rowcol_dtype_size(dtype) == 16 &&
         !rowcol_dtype_name(0));
  EXPECT(!rowcol_device(0, &device) && strcmp(device->id, "cpu") == 0);
  EXPECT(!rowcol_device(1, &device) && (device->problem[0] == '\0') == rowcol_gpu_available());
  EXPECT(!rowcol_device(999, &device) && device == NULL);
  EXPECT(!rowcol_profile_start(&profile) && !rowcol_argmax(&a, NULL, &result) && take(&result, 0) == 5);
  rowcol_profile_stop(profile);
  EXPECT(strcmp(rowcol_profile_call(profile, 0)->operation, "argmax") == 0 &&
         !rowcol_profile_call(profile, 1));
  rowcol_profile_free(profile);
}

static void count_note(void* context, const char* sentence) {
  *(int*)context += strstr(sentence, "2x3") != NULL;
}

static void test_files(void) {
  const char* path = "interface_test.bin";
  const rowcol_array a = matrix();
  rowcol_array loaded = {0};
  const rowcol_file_description* info = NULL;
  rowcol_load_options options = ROWCOL_LOAD_OPTIONS_INIT;
  int notes = 0;
  options.rank = 2;
  options.shape = shape;
  options.note = count_note;
  options.note_context = &notes;
  EXPECT(!rowcol_check_save_path(path, NULL) && !rowcol_save(path, &a, NULL));
  EXPECT(!rowcol_load(path, &options, &loaded) && take(&loaded, 4) == 5 && notes == 1);
  EXPECT(!rowcol_create(path, ROWCOL_FLOAT64, 0, NULL, NULL, &loaded) &&
         !rowcol_print(stdout, &loaded, ROWCOL_FORMAT_JSON));
  EXPECT(take(&loaded, 0) == 0 && !rowcol_file_info(path, NULL, &info) && info->rank == 2 &&
         info->shape[1] == 1);
  rowcol_file_description_free(info);
  remove(path);
  EXPECT(
      fails(rowcol_load(path, NULL, &loaded), ROWCOL_ERROR_IO, "load: interface_test.bin: cannot open it"));
}

static void test_tables(void) {
  const char* path = "interface_test.csv";
  rowcol_array loaded = {0};
  rowcol_load_options options = ROWCOL_LOAD_OPTIONS_INIT;
  FILE* file = fopen(path, "w");
  EXPECT(file != NULL && fputs("#1,2\n3,4\nTotal,6\n", file) >= 0 && !fclose(file));
  options.skip_columns = 0;
  EXPECT(fails(rowcol_load(path, &options, &loaded), ROWCOL_ERROR_VALUE, "load: interface_test.csv: line 1"));
  options.comments = "#";
  options.skip_footer = 1;
  EXPECT(!rowcol_load(path, &options, &loaded) && loaded.shape[0] == 1 && take(&loaded, 1) == 4);
  remove(path);
}

static void test_images(void) {
  const char* path = "interface_test.pgm";
  const rowcol_array a = matrix();
  const rowcol_file_description* info = NULL;
  rowcol_save_options options = ROWCOL_SAVE_OPTIONS_INIT;
  EXPECT(fails(rowcol_save(path, &a, &options), ROWCOL_ERROR_TYPE, "save: interface_test.pgm: PGM holds"));
  options.normalize = 1;
  EXPECT(fails(rowcol_check_save_path("a.npy", &options), ROWCOL_ERROR_VALUE, "save: a.npy: normalize"));
  EXPECT(!rowcol_save(path, &a, &options) && !rowcol_file_info(path, NULL, &info) &&
         info->dtype == ROWCOL_UINT16);
  rowcol_file_description_free(info);
  remove(path);
}

static void test_metadata(void) {
  const rowcol_array a = matrix();
  const double wavelengths[] = {400, 500, 600};
  const char* const names[] = {"soil", "water"};
  const rowcol_file_description* info = NULL;
  const rowcol_file_description* later = NULL;
  rowcol_array created = {0};
  rowcol_metadata metadata = ROWCOL_METADATA_INIT;
  rowcol_save_options options = ROWCOL_SAVE_OPTIONS_INIT;
  rowcol_create_options creating = ROWCOL_CREATE_OPTIONS_INIT;
  metadata.wavelengths = wavelengths;
  metadata.wavelength_count = 3;
  metadata.spectra_names = names;
  metadata.spectra_name_count = 2;
  options.metadata = &metadata;
  EXPECT(fails(rowcol_save("a.npy", &a, &options), ROWCOL_ERROR_VALUE, "save: a.npy: only ENVI"));
  EXPECT(!rowcol_save("interface_test.sli", &a, &options) &&
         !rowcol_file_info("interface_test.hdr", NULL, &info));
  creating.metadata = info == NULL ? NULL : info->metadata;
  EXPECT(!rowcol_create("interface_test.sli", ROWCOL_INT16, 2, shape, &creating, &created) &&
         ((const int16_t*)created.data)[5] == 0);
  rowcol_free(&created);
  EXPECT(!rowcol_file_info("interface_test.sli", NULL, &later) && later->metadata->wavelengths[2] == 600 &&
         strcmp(later->metadata->spectra_names[1], "water") == 0 && later->metadata->fwhm == NULL);
  EXPECT(info != NULL && later != NULL && info->dtype == ROWCOL_FLOAT64 && later->dtype == ROWCOL_INT16);
  rowcol_file_description_free(info);
  rowcol_file_description_free(later);
  remove("interface_test.sli");
  remove("interface_test.hdr");
}

static void test_variables(void) {
  const char* path = "interface_test.mat";
  const rowcol_array a = matrix();
  const rowcol_file_description* info = NULL;
  rowcol_array loaded = {0};
  rowcol_save_options saving = ROWCOL_SAVE_OPTIONS_INIT;
  rowcol_load_options loading = ROWCOL_LOAD_OPTIONS_INIT;
  saving.variable = loading.variable = "B";
  EXPECT(!rowcol_save(path, &a, NULL) && !rowcol_save(path, &a, &saving));
  if (rowcol_file_info(path, NULL, &info) == ROWCOL_ERROR_RUNTIME) {
    printf("skipped: %s\n", rowcol_last_error());
  } else {
    EXPECT(info != NULL && info->variable == NULL && info->variable_count == 2 &&
           info->variables[1]->shape[1] == 3);
    EXPECT(!rowcol_load(path, &loading, &loaded) && loaded.strides[0] < loaded.strides[1] &&
           take(&loaded, 2) == -8);
  }
  rowcol_file_description_free(info);
  remove(path);
}

static void test_pixels_pages_and_alpha(void) {
  const char* path = "interface_test.tif";
  const int64_t sizes[] = {2, 3, 4};
  const rowcol_file_description* info = NULL;
  rowcol_array loaded = {0};
  rowcol_save_options saving = ROWCOL_SAVE_OPTIONS_INIT;
  rowcol_load_options loading = ROWCOL_LOAD_OPTIONS_INIT;
  FILE* bitmap = fopen("interface_test.pbm", "w");
  EXPECT(bitmap != NULL && fputs("P1 2 1 1 0", bitmap) >= 0 && fclose(bitmap) == 0);
  loading.pixels = ROWCOL_PIXELS_STORED;
  EXPECT(!rowcol_load("interface_test.pbm", &loading, &loaded) && *(const unsigned char*)loaded.data == 1);
  rowcol_free(&loaded);
  remove("interface_test.pbm");

  EXPECT(!rowcol_create("interface_test.npy", ROWCOL_UINT16, 3, sizes, NULL, &loaded));
  saving.alpha = ROWCOL_ALPHA_YES;
  loading.pages = "0,-1,0";
  if (rowcol_save(path, &loaded, &saving) == ROWCOL_ERROR_RUNTIME) {
    printf("skipped: %s\n", rowcol_last_error());
  } else {
    EXPECT(!rowcol_file_info(path, &loading, &info) && info->rank == 4 && info->shape[0] == 3 &&
           info->alpha == ROWCOL_ALPHA_YES);
  }
  rowcol_file_description_free(info);
  rowcol_free(&loaded);
  remove("interface_test.npy");
  remove(path);
}

int main(void) {
  test_reductions();
  test_products_and_out();
  test_windows();
  test_linear_algebra();
  test_decompositions();
  test_shorter_linear_algebra_options();
  test_spectra();
  test_sparse();
  test_copies();
  test_errors();
  test_descriptions();
  test_files();
  test_pixels_pages_and_alpha();
  test_tables();
  test_images();
  test_metadata();
  test_variables();
  return summary();
}
