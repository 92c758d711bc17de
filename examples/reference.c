/* The examples of the manual's C reference. Each function's entry there shows the body of the shortest
 * `static void` function below that calls it. */

#include <rowcol/classic.h>
#include <rowcol/rowcol.h>
#include <stdlib.h>
#include <string.h>

static void require(int condition, const char* text) {
  if (condition) return;
  fprintf(stderr, "failed: %s %s\n", text, rowcol_last_error());
  exit(1);
}
#define CHECK(condition) require(condition, #condition)
#define OK(call) require((call) == ROWCOL_OK, #call)

static double first(const rowcol_array* array) { return *(const double*)array->data; }
static int near(double x, double y) { return x - y < 1e-9 && y - x < 1e-9; }

static rowcol_array a;

static void wrapping(void) {
  const float values[] = {1, 2, 3, 4, 5, 6};
  const int64_t shape[] = {2, 3};
  rowcol_array view;
  OK(rowcol_wrap(values, ROWCOL_FLOAT32, 2, shape, NULL, &view));
  CHECK(view.strides[0] == 12 && rowcol_locate(values) == ROWCOL_HOST);
}

static void copying(void) {
  rowcol_array narrow;
  rowcol_copy_options options = ROWCOL_COPY_OPTIONS_INIT;
  OK(rowcol_empty(ROWCOL_FLOAT32, a.rank, a.shape, ROWCOL_HOST, &narrow));
  options.out = &narrow;
  OK(rowcol_copy(&a, &options, NULL));
  CHECK(*(const float*)narrow.data == 2);
  rowcol_free(&narrow);
}

static void errors(void) {
  rowcol_dtype type;
  CHECK(rowcol_parse_dtype("float7", &type) != ROWCOL_OK);
  puts(rowcol_last_error());
  rowcol_set_last_error(NULL);
}

static void types(void) {
  rowcol_dtype type;
  OK(rowcol_promote(ROWCOL_INT32, ROWCOL_FLOAT32, &type));
  CHECK(strcmp(rowcol_dtype_name(type), "float64") == 0 && rowcol_dtype_size(type) == 8);
}

static void machine(void) {
  int threads;
  const rowcol_device_info* cpu;
  OK(rowcol_thread_count(&threads));
  OK(rowcol_device(0, &cpu));
  printf("rowcol %s with %d threads on %s\n", rowcol_version(), threads, cpu->description);
}

static void gpu_settings(void) {
  rowcol_count_gpu_startup(0);
  OK(rowcol_set_gpu_memory_limit((int64_t)4 << 30));
  if (rowcol_gpu_available()) OK(rowcol_synchronize(0, NULL));
  OK(rowcol_release_gpu_memory());
}

static void profiling(void) {
  rowcol_profile* profile;
  rowcol_array total;
  OK(rowcol_profile_start(&profile));
  OK(rowcol_sum(&a, NULL, &total));
  rowcol_profile_stop(profile);
  CHECK(strcmp(rowcol_profile_call(profile, 0)->operation, "sum") == 0);
  rowcol_profile_free(profile);
  rowcol_free(&total);
}

static void random_data(void) {
  rowcol_array result;
  OK(rowcol_random(a.rank, a.shape, NULL, &result));
  CHECK(first(&result) >= 0 && first(&result) < 1);
  rowcol_free(&result);
}

static void sum_example(void) {
  rowcol_array result;
  OK(rowcol_sum(&a, NULL, &result));
  CHECK(near(first(&result), 6));
  rowcol_free(&result);
}

static void mean_example(void) {
  rowcol_array result;
  OK(rowcol_mean(&a, NULL, &result));
  CHECK(near(first(&result), 1.5));
  rowcol_free(&result);
}

static void var_example(void) {
  rowcol_array result;
  rowcol_variance_options options = ROWCOL_VARIANCE_OPTIONS_INIT;
  options.ddof = 2;
  OK(rowcol_var(&a, &options, &result));
  CHECK(near(first(&result), 0.5));
  rowcol_free(&result);
}

static void std_example(void) {
  rowcol_array result;
  OK(rowcol_std(&a, NULL, &result));
  CHECK(near(first(&result), 0.5));
  rowcol_free(&result);
}

static void norm_example(void) {
  const int axes[] = {0, 1};
  rowcol_array result;
  rowcol_norm_options options = ROWCOL_NORM_OPTIONS_INIT;
  options.axes = axes;
  options.axis_count = 2;
  options.keepdims = 1;
  OK(rowcol_norm(&a, &options, &result));
  CHECK(result.rank == 2 && near(first(&result) * first(&result), 10));
  rowcol_free(&result);
}

static void max_example(void) {
  rowcol_array result;
  OK(rowcol_max(&a, NULL, &result));
  CHECK(near(first(&result), 2));
  rowcol_free(&result);
}

static void min_example(void) {
  rowcol_array result;
  OK(rowcol_min(&a, NULL, &result));
  CHECK(near(first(&result), 1));
  rowcol_free(&result);
}

static void det_example(void) {
  rowcol_array result;
  OK(rowcol_det(&a, NULL, &result));
  CHECK(near(first(&result), 3));
  rowcol_free(&result);
}

static void inv_example(void) {
  rowcol_array result;
  OK(rowcol_inv(&a, NULL, &result));
  CHECK(near(first(&result), 2.0 / 3));
  rowcol_free(&result);
}

static void transpose_example(void) {
  rowcol_array result;
  OK(rowcol_transpose(&a, NULL, &result));
  CHECK(near(first(&result), 2));
  rowcol_free(&result);
}

static void eigvals_example(void) {
  rowcol_array result;
  OK(rowcol_eigvals(&a, NULL, &result));
  CHECK(near(first(&result), 1));
  rowcol_free(&result);
}

static void box_filter_example(void) {
  rowcol_array result;
  OK(rowcol_box_filter(&a, NULL, &result));
  CHECK(near(first(&result), 1.5));
  rowcol_free(&result);
}

static void argmax_example(void) {
  rowcol_array result;
  OK(rowcol_argmax(&a, NULL, &result));
  CHECK(*(const int64_t*)result.data == 0);
  rowcol_free(&result);
}

static void argmin_example(void) {
  rowcol_array result;
  OK(rowcol_argmin(&a, NULL, &result));
  CHECK(*(const int64_t*)result.data == 1);
  rowcol_free(&result);
}

static void matmul_example(void) {
  rowcol_array result;
  OK(rowcol_matmul(&a, &a, NULL, &result));
  CHECK(near(first(&result), 5));
  rowcol_free(&result);
}

static void solve_example(void) {
  rowcol_array result;
  OK(rowcol_solve(&a, &a, NULL, &result));
  CHECK(near(first(&result), 1));
  rowcol_free(&result);
}

static void unmix_example(void) {
  rowcol_array result;
  rowcol_array misfits;
  OK(rowcol_unmix(&a, &a, NULL, &result));
  CHECK(near(first(&result), 1));
  OK(rowcol_residual(&a, &a, &result, NULL, &misfits));
  CHECK(misfits.rank == 1 && first(&misfits) < 1e-6);
  rowcol_free(&misfits);
  rowcol_free(&result);
}

static void angles(void) {
  rowcol_array result;
  OK(rowcol_spectral_angle(&a, &a, NULL, &result));
  CHECK(result.rank == 2 && first(&result) < 1e-6);
  rowcol_free(&result);
}

static void pooling(void) {
  rowcol_array result;
  OK(rowcol_pool(&a, 2, 2, NULL, &result));
  CHECK(near(first(&result), 2));
  rowcol_free(&result);
}

static void max_and_index(void) {
  rowcol_array values, indices;
  OK(rowcol_max_with_index(&a, NULL, &values, &indices));
  CHECK(near(first(&values), 2));
  rowcol_free(&values);
  rowcol_free(&indices);
}

static void min_and_index(void) {
  rowcol_array values, indices;
  OK(rowcol_min_with_index(&a, NULL, &values, &indices));
  CHECK(near(first(&values), 1));
  rowcol_free(&values);
  rowcol_free(&indices);
}

static void log_determinant(void) {
  rowcol_array signs, logs;
  OK(rowcol_slogdet(&a, NULL, &signs, &logs));
  CHECK(near(first(&signs), 1));
  rowcol_free(&signs);
  rowcol_free(&logs);
}

static void eigenvectors(void) {
  rowcol_array values, vectors;
  OK(rowcol_eigh(&a, NULL, &values, &vectors));
  CHECK(near(first(&values), 1));
  rowcol_free(&values);
  rowcol_free(&vectors);
}

static void factoring(void) {
  rowcol_array packed, pivots, x;
  OK(rowcol_lu(&a, NULL, &packed, &pivots));
  OK(rowcol_lu_solve(&packed, &pivots, &a, NULL, &x));
  CHECK(near(first(&x), 1));
  rowcol_free(&packed);
  rowcol_free(&pivots);
  rowcol_free(&x);
}

static void eigvalsh_example(void) {
  rowcol_array values;
  OK(rowcol_eigvalsh(&a, NULL, &values));
  CHECK(near(first(&values), 1));
  rowcol_free(&values);
}

static void cholesky_example(void) {
  rowcol_array factor, x;
  OK(rowcol_cholesky(&a, NULL, &factor));
  OK(rowcol_cho_solve(&factor, &a, NULL, &x));
  CHECK(near(first(&x), 1));
  rowcol_free(&factor);
  rowcol_free(&x);
}

static void triangular_system(void) {
  rowcol_array x;
  rowcol_solve_triangular_options options = ROWCOL_SOLVE_TRIANGULAR_OPTIONS_INIT;
  options.op = ROWCOL_OP_TRANSPOSE;
  OK(rowcol_solve_triangular(&a, &a, &options, &x));
  CHECK(near(first(&x), 1));
  rowcol_free(&x);
}

static void qr_example(void) {
  rowcol_array q, r;
  OK(rowcol_qr(&a, NULL, &q, &r));
  CHECK(near(first(&q) * first(&r), 2));
  rowcol_free(&q);
  rowcol_free(&r);
}

static void svd_example(void) {
  rowcol_array u, values, vh;
  OK(rowcol_svd(&a, NULL, &u, &values, &vh));
  CHECK(near(first(&values), 3));
  rowcol_free(&u);
  rowcol_free(&values);
  rowcol_free(&vh);
}

static void conditioning(void) {
  rowcol_array values, condition;
  OK(rowcol_svdvals(&a, NULL, &values));
  OK(rowcol_cond(&a, NULL, &condition));
  CHECK(near(first(&values), 3) && near(first(&condition), 3));
  rowcol_free(&values);
  rowcol_free(&condition);
}

static void lstsq_example(void) {
  rowcol_array solution, residuals, rank, values;
  OK(rowcol_lstsq(&a, &a, NULL, &solution, &residuals, &rank, &values));
  CHECK(near(first(&solution), 1) && *(const int64_t*)rank.data == 2);
  rowcol_free(&solution);
  rowcol_free(&residuals);
  rowcol_free(&rank);
  rowcol_free(&values);
}

static void pinv_example(void) {
  const double half = 0.5;
  rowcol_array result;
  rowcol_pinv_options options = ROWCOL_PINV_OPTIONS_INIT;
  options.rcond = &half;
  OK(rowcol_pinv(&a, &options, &result));
  CHECK(near(first(&result), 1.0 / 6));
  rowcol_free(&result);
}

static void tables(void) {
  const int32_t left_column[] = {0, 0, 2, 1};
  const int64_t shape[] = {1, 4};
  rowcol_array rectangles, table, sums;
  OK(rowcol_wrap(left_column, ROWCOL_INT32, 2, shape, NULL, &rectangles));
  OK(rowcol_summed_area(&a, NULL, &table));
  OK(rowcol_rectangle_sums(&table, &rectangles, NULL, &sums));
  CHECK(near(first(&sums), 3));
  rowcol_free(&table);
  rowcol_free(&sums);
}

static void purest_pixels(void) {
  rowcol_array indices, spectra, log_volumes;
  rowcol_endmembers_options options = ROWCOL_ENDMEMBERS_OPTIONS_INIT;
  options.count = 2;
  OK(rowcol_endmembers(&a, &options, &indices, &spectra, &log_volumes));
  CHECK(indices.shape[0] == 2);
  rowcol_free(&indices);
  rowcol_free(&spectra);
  rowcol_free(&log_volumes);
}

static void counting(void) {
  const double one_material[] = {1, 2, 2, 4, 3, 6, 4, 8};
  const int64_t shape[] = {4, 2};
  rowcol_array pixels;
  int64_t count;
  OK(rowcol_wrap(one_material, ROWCOL_FLOAT64, 2, shape, NULL, &pixels));
  OK(rowcol_count_endmembers(&pixels, NULL, &count));
  CHECK(count == 1);
}

static void files(void) {
  rowcol_array loaded;
  OK(rowcol_check_save_path("example_c.csv", NULL));
  OK(rowcol_save("example_c.csv", &a, NULL));
  OK(rowcol_load("example_c.csv", NULL, &loaded));
  OK(rowcol_print(stdout, &loaded, ROWCOL_FORMAT_JSON));
  rowcol_free(&loaded);
}

static void mapped_file(void) {
  rowcol_array file;
  const rowcol_file_description* description;
  OK(rowcol_create("example_c.npy", ROWCOL_FLOAT32, a.rank, a.shape, NULL, &file));
  rowcol_free(&file);
  OK(rowcol_file_info("example_c.npy", NULL, &description));
  CHECK(description->dtype == ROWCOL_FLOAT32);
  rowcol_file_description_free(description);
}

static void sparse_products(void) {
  const int32_t positions[] = {0, 1};
  const int64_t count = 2;
  rowcol_array index, product;
  rowcol_sparse *s, *loaded;
  OK(rowcol_wrap(positions, ROWCOL_INT32, 1, &count, NULL, &index));
  OK(rowcol_sparse_from_coo(2, 2, &index, &index, &index, NULL, &s)); /* The diagonal is 0, 1. */
  OK(rowcol_save_sparse("example_c.mtx", s, NULL));
  OK(rowcol_load_sparse("example_c.mtx", NULL, &loaded));
  OK(rowcol_spmv(loaded, &index, NULL, &product));
  CHECK(near(((const double*)product.data)[1], 1));
  rowcol_free(&product);
  rowcol_sparse_free(s);
  rowcol_sparse_free(loaded);
}

static void sparse_formats(void) {
  const int32_t positions[] = {0, 1};
  const int64_t count = 2;
  rowcol_array index, indptr, indices, values, dense;
  rowcol_sparse *s, *copy, *changed;
  rowcol_sparse_description description = ROWCOL_SPARSE_DESCRIPTION_INIT;
  OK(rowcol_wrap(positions, ROWCOL_INT32, 1, &count, NULL, &index));
  OK(rowcol_sparse_from_coo(2, 2, &index, &index, &index, NULL, &s)); /* The diagonal is 0, 1. */
  OK(rowcol_sparse_to_csr(s, NULL, &indptr, &indices, &values));
  OK(rowcol_sparse_from_csr(2, 2, &indptr, &indices, &values, NULL, &copy));
  *(double*)values.data = 5;
  OK(rowcol_sparse_with_values(copy, &values, NULL, &changed));
  OK(rowcol_sparse_describe(changed, &description));
  OK(rowcol_sparse_to_dense(changed, NULL, &dense));
  CHECK(description.nnz == 2 && near(first(&dense), 5));
  rowcol_free(&indptr);
  rowcol_free(&indices);
  rowcol_free(&values);
  rowcol_free(&dense);
  rowcol_sparse_free(s);
  rowcol_sparse_free(copy);
  rowcol_sparse_free(changed);
}

static void classic_real(void) {
  float in[] = {1, 2, 3, 4}, out[4];
  int index[2];
  Matrix_Max(in, 2, 2, index, out, 0);
  CHECK(index[1] == 3);
  Matrix_Sum(in, 2, 2, out, 1);
  CHECK(out[0] == 4);
  Matrix_Multi(in, 2, 2, in, 2, 2, out);
  CHECK(out[0] == 7);
  Matrix_Transpose(in, 2, 2, out);
  CHECK(out[1] == 3);
}

static void classic_complex(void) {
  float in[] = {1, 2, 3, 4}, out[4]; /* 1 + 2i and 3 + 4i. */
  Matrix_SumCom(in, 1, 2, out, 0);
  CHECK(out[0] == 4 && out[1] == 6);
  Matrix_MultiCom(in, 1, 2, in, 2, 1, out);
  CHECK(out[0] == -10 && out[1] == 28);
  Matrix_TransposeCom(in, 1, 2, out);
  CHECK(out[3] == 4);
}

static void scenes(void) {
  rowcol_open_options options = ROWCOL_OPEN_OPTIONS_INIT;
  rowcol_scene* scene = NULL;
  rowcol_array indices, spectra, log_volumes, abundances;
  rowcol_endmembers_options search = ROWCOL_ENDMEMBERS_OPTIONS_INIT;
  options.scale = 0.5;
  search.count = 2;
  OK(rowcol_save("example_scene.npy", &a, NULL));
  OK(rowcol_open_scene("example_scene.npy", &options, &scene));
  CHECK(rowcol_scene_describe(scene)->scales[0] == 0.5);
  OK(rowcol_scene_endmembers(scene, &search, &indices, &spectra, &log_volumes));
  OK(rowcol_scene_unmix(scene, NULL, &spectra, NULL, &abundances));
  CHECK(first(&spectra) == 1 && near(first(&abundances), 1));
  rowcol_array misfits;
  OK(rowcol_scene_residual(scene, NULL, &spectra, &abundances, NULL, &misfits));
  CHECK(first(&misfits) < 1e-6);
  rowcol_free(&misfits);
  OK(rowcol_scene_save(scene, "example_shares.hdr", &abundances, NULL, 0));
  int64_t count = 0;
  CHECK(rowcol_scene_count_endmembers(scene, NULL, &count) == ROWCOL_ERROR_VALUE); /* Too few pixels. */
  rowcol_free(&indices);
  rowcol_free(&spectra);
  rowcol_free(&log_volumes);
  rowcol_free(&abundances);
  rowcol_scene_free(scene);
}

static void libraries(void) {
  rowcol_scene* scene = NULL;
  rowcol_library* library = NULL;
  rowcol_array result;
  OK(rowcol_save("example_spectra.npy", &a, NULL));
  OK(rowcol_open_scene("example_spectra.npy", NULL, &scene));
  OK(rowcol_open_library("example_spectra.npy", NULL, &library));
  CHECK(first(rowcol_library_describe(library)->spectra) == 2);
  OK(rowcol_scene_spectral_angle(scene, library, NULL, &result));
  CHECK(first(&result) < 1e-7);
  rowcol_free(&result);
  rowcol_library_free(library);
  rowcol_scene_free(scene);
}

static void classes(void) {
  rowcol_array result;
  OK(rowcol_classify(&a, &a, NULL, &result));
  CHECK(((const int32_t*)result.data)[1] == 1);
  rowcol_free(&result);
}

static void components(void) {
  double pixels[] = {0, 1, 5, 4, 2, 3, 7, 6, 8};
  const int64_t shape[] = {3, 3, 1};
  rowcol_array image, found[4];
  OK(rowcol_wrap(pixels, ROWCOL_FLOAT64, 3, shape, NULL, &image));
  OK(rowcol_pca(&image, 1, NULL, &found[0], &found[1], &found[2], &found[3]));
  CHECK(near(first(&found[2]), 7.5) && near(first(&found[3]), 4));
  for (int i = 0; i < 4; ++i) rowcol_free(&found[i]);
  OK(rowcol_mnf(&image, 1, NULL, &found[0], &found[1], &found[2], &found[3]));
  CHECK(near(first(&found[2]), 3.75));
  for (int i = 0; i < 4; ++i) rowcol_free(&found[i]);
}

static void detecting(void) {
  rowcol_array result;
  OK(rowcol_detect(&a, NULL, &result));
  CHECK(near(first(&result), 0.5));
  rowcol_free(&result);
}

static void studying_a_scene(void) {
  rowcol_scene* scene = NULL;
  rowcol_array found[6];
  OK(rowcol_save("example_scene.npy", &a, NULL));
  OK(rowcol_open_scene("example_scene.npy", NULL, &scene));
  OK(rowcol_scene_pca(scene, 1, NULL, &found[0], &found[1], &found[2], &found[3]));
  /* A list of pixels has no neighbours. */
  CHECK(rowcol_scene_mnf(scene, 1, NULL, &found[0], &found[1], &found[2], &found[3]) == ROWCOL_ERROR_VALUE);
  OK(rowcol_scene_classify(scene, NULL, &a, NULL, &found[4]));
  OK(rowcol_scene_detect(scene, NULL, NULL, &found[5]));
  CHECK(near(first(&found[2]), 1) && near(first(&found[5]), 0.5));
  for (int i = 0; i < 6; ++i) rowcol_free(&found[i]);
  rowcol_scene_free(scene);
}

static void resampling(void) {
  const double wavelengths[] = {500, 600};
  const double to = 550;
  rowcol_array result;
  OK(rowcol_resample(&a, wavelengths, 2, &to, 1, NULL, &result));
  CHECK(first(&result) == 1.5);
  rowcol_free(&result);
}

int main(void) {
  const double values[] = {2, 1, 1, 2};
  const int64_t shape[] = {2, 2};
  void (*const examples[])(void) = {wrapping,
                                    copying,
                                    errors,
                                    types,
                                    machine,
                                    gpu_settings,
                                    profiling,
                                    random_data,
                                    sum_example,
                                    mean_example,
                                    var_example,
                                    std_example,
                                    norm_example,
                                    max_example,
                                    min_example,
                                    det_example,
                                    inv_example,
                                    transpose_example,
                                    eigvals_example,
                                    box_filter_example,
                                    argmax_example,
                                    argmin_example,
                                    matmul_example,
                                    solve_example,
                                    unmix_example,
                                    angles,
                                    pooling,
                                    max_and_index,
                                    min_and_index,
                                    log_determinant,
                                    eigenvectors,
                                    factoring,
                                    eigvalsh_example,
                                    cholesky_example,
                                    triangular_system,
                                    qr_example,
                                    svd_example,
                                    conditioning,
                                    lstsq_example,
                                    pinv_example,
                                    tables,
                                    purest_pixels,
                                    counting,
                                    files,
                                    mapped_file,
                                    sparse_products,
                                    sparse_formats,
                                    classic_real,
                                    classic_complex,
                                    scenes,
                                    libraries,
                                    classes,
                                    components,
                                    detecting,
                                    studying_a_scene,
                                    resampling};
  OK(rowcol_wrap(values, ROWCOL_FLOAT64, 2, shape, NULL, &a));
  for (size_t i = 0; i < sizeof examples / sizeof *examples; ++i) examples[i]();
  return 0;
}
