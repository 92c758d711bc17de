// The examples of the manual's C++ reference. Each function's entry there shows the body of the shortest
// `static void` function below that calls it.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <rowcol/fractions.hpp>
#include <rowcol/rowcol.hpp>
#include <rowcol/scene.hpp>
#include <stdexcept>
#include <vector>

using namespace rowcol;

static void require(bool condition, const char* text) {
  if (!condition) throw std::logic_error(text);
}
#define CHECK(...) require((__VA_ARGS__), #__VA_ARGS__)

static Array matrix(const Dims& shape, std::initializer_list<double> values) {
  Array result = empty(shape, DType::float64);
  std::ranges::copy(values, result.as<double>());
  return result;
}

static void arrays() {
  const Array a = rowcol::random({2, 3}, {.dtype = DType::float32, .seed = 7});
  const Array wide = empty({2, 3}, DType::float64);
  copy(a, {.out = wide});
  CHECK(wide.at<double>(1, 2) == static_cast<double>(a.at<float>(1, 2)));
}

static void containers() {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  CHECK(sum(view_of(values, values.size() / 3, 3), {.axis = 1}).at<float>(1) == 15);
  CHECK(empty(make_dims(values.size(), 2), DType::uint8).shape == Dims{6, 2});
}

static void shapes_and_places() {
  const float value = 0;
  CHECK(to_string(locate(&value)) == "host");
  CHECK(to_string(Dims{3, 4}) == "3x4");
  CHECK(row_major_strides({3, 4}, 8) == Dims{32, 8});
}

static void types() {
  const DType type = promote(parse_dtype("int32"), dtype_of<float>());
  CHECK(std::string(name_of(type)) == "float64" && size_of(type) == 8);
  CHECK(is_integer(DType::uint8) && !is_signed_integer(DType::uint8) && !is_complex(type));
}

static void names() {
  CHECK(parse_accuracy("high") == Accuracy::high);
  CHECK(parse_op("adjoint") == Op::adjoint);
  CHECK(parse_pixels("stored") == Pixels::stored);
  CHECK(parse_matmul_algorithm("auto") == MatmulAlgorithm::automatic);
  CHECK(parse_endmember_method("vca") == EndmemberMethod::vca);
  CHECK(parse_count_method("misfit") == CountMethod::misfit);
  CHECK(parse_constraint("none") == Constraint::none);
  CHECK(parse_border("reflect") == Border::reflect);
  CHECK(parse_rounding("nearest") == Rounding::nearest);
  CHECK(parse_pool_mode("mean") == PoolMode::mean);
}

static void machine() {
  std::printf("rowcol %s with %d threads\n", version(), thread_count());
  CHECK(devices().front().id == "cpu");
}

static void gpu_settings() {
  count_gpu_startup(false);
  set_gpu_memory_limit(std::int64_t{4} << 30);
  if (gpu_available()) synchronize(Place::gpu());
  release_gpu_memory();
}

static void sums() {
  const Array a = matrix({2, 2}, {1, -9, 3, 4});
  CHECK(sum(a, {.axis = 0}).at<double>(1) == -5);
  CHECK(mean(a).at<double>() == -0.25);
}

static void spreads() {
  const Array a = matrix({2, 2}, {1, -9, 3, 4});
  CHECK(var(a, {.axis = 0, .ddof = 1}).at<double>(0) == 2);
  CHECK(rowcol::std(a, {.axes = Dims{1}, .keepdims = true}).at<double>(0, 0) == 5);
  CHECK(norm(a, {.axis = 1, .skip_nan = true}).at<double>(1) == 5);
}

static void maxima() {
  const Array a = matrix({2, 2}, {1, -9, 3, 4});
  CHECK(max(a, {.magnitude = true}).at<double>() == -9);
  CHECK(argmax(a).at<std::int64_t>() == 3);
  CHECK(max_with_index(a, {.axis = 1}).values.at<double>(0) == 1);
}

static void minima() {
  const Array a = matrix({2, 2}, {1, -9, 3, 4});
  CHECK(min(a).at<double>() == -9);
  CHECK(argmin(a).at<std::int64_t>() == 1);
  CHECK(min_with_index(a, {.axis = 1}).indices.at<std::int64_t>(1) == 0);
}

static void products() {
  const Array a = matrix({2, 3}, {1, 2, 3, 4, 5, 6});
  CHECK(transpose(a).shape == Dims{3, 2});
  CHECK(matmul(a, a, {.op_b = Op::transpose}).at<double>(0, 1) == 32);
}

static void systems() {
  const Array a = matrix({2, 2}, {1, 3, 2, 4});
  const Array b = matrix({2}, {7, 10});
  CHECK(solve(a, b).at<double>(1) == 2);
  CHECK(lu_solve(lu(a), b).at<double>(1) == 2);
  CHECK(inv(a).at<double>(0, 0) == -2);
}

static void determinants() {
  const Array a = matrix({2, 2}, {1, 3, 2, 4});
  CHECK(det(a).at<double>() == -2);
  CHECK(slogdet(a).signs.at<double>() == -1);
}

static void eigenvalues() {
  const Array a = matrix({2, 2}, {2, 1, 1, 2});
  CHECK(std::abs(eigvals(a).at<std::complex<double>>(1) - 3.0) < 1e-12);
  CHECK(std::abs(eigh(a).values.at<double>(0) - 1) < 1e-12);
  CHECK(std::abs(eigvalsh(a, {.upper = true}).at<double>(1) - 3) < 1e-12);
}

static void triangles() {
  const Array factor = cholesky(matrix({2, 2}, {4, 2, 2, 10}));
  const Array b = matrix({2}, {8, 22});
  CHECK(std::abs(cho_solve(factor, b).at<double>(1) - 2) < 1e-12);
  CHECK(std::abs(solve_triangular(factor, b, {.lower = true}).at<double>(1) - 6) < 1e-12);
}

static void orthogonal_factors() {
  const auto [q, r] = qr(matrix({2, 1}, {3, 4}), {.mode = parse_qr_mode("complete")});
  CHECK(q.shape == Dims{2, 2} && std::abs(r.at<double>(0, 0) + 5) < 1e-12);
}

static void singular_values() {
  const Array a = matrix({3, 2}, {0, 2, 8, 0, 0, 0});
  const auto [u, values, vh] = svd(a, {.full_matrices = false});
  CHECK(u.shape == Dims{3, 2} && std::abs(values.at<double>(0) - 8) < 1e-12);
  CHECK(std::abs(svdvals(a).at<double>(1) - 2) < 1e-12);
  CHECK(std::abs(cond(a).at<double>() - 4) < 1e-12);
}

static void least_squares() {
  const Array a = matrix({3, 2}, {1, 0, 1, 1, 1, 2});
  const LeastSquares line = lstsq(a, matrix({3}, {1, 2, 6}));
  CHECK(std::abs(line.solution.at<double>(1) - 2.5) < 1e-12 && line.rank.at<std::int64_t>() == 2);
  CHECK(std::abs(pinv(a).at<double>(1, 2) - 0.5) < 1e-12);
}

static void sparse_products() {
  const int indptr[] = {0, 1, 2};
  const int columns[] = {1, 0};
  const auto s = SparseMatrix::from_csr({2, 2}, View(indptr, {3}), View(columns, {2}), matrix({2}, {3, 4}));
  CHECK(spmv(s, matrix({2}, {1, 10})).at<double>(0) == 30);
  CHECK(s.with_values(matrix({2}, {5, 6})).to_dense().at<double>(1, 0) == 6);
}

static void sparse_files() {
  const int positions[] = {0, 1};
  const View diagonal(positions, {2});
  save("example_cpp.mtx", SparseMatrix::from_coo({2, 2}, diagonal, diagonal, matrix({2}, {3, 4})));
  CHECK(load_sparse("example_cpp.mtx").nnz() == 2);
  CHECK(std::holds_alternative<SparseMatrix>(load_as_stored("example_cpp.mtx")));
}

static void files() {
  check_save_path("example_cpp.csv");
  save("example_cpp.csv", matrix({1, 2}, {1.5, 2}));
  CHECK(file_info("example_cpp.csv").format == format_name("example_cpp.csv"));
  print(stdout, load("example_cpp.csv"), TextFormat::json);
}

static void mapped_file() {
  const Array file = create("example_cpp.npy", {2, 1}, DType::float64);
  transpose(matrix({1, 2}, {1, 2}), {.out = file});
  CHECK(load("example_cpp.npy").at<double>(1, 0) == 2);
}

static void windows() {
  const Array image = matrix({2, 2}, {1, 2, 3, 4});
  CHECK(box_filter(image, {.radius = 1}).at<double>(0, 0) == 2.5);
  CHECK(pool(image, 2, {.mode = PoolMode::max}).at<double>(0, 0) == 4);
}

static void tables() {
  const Array table = summed_area(matrix({2, 2}, {1, 2, 3, 4}));
  const int left_column[] = {0, 0, 2, 1};
  CHECK(rectangle_sums(table, View(left_column, {1, 4})).at<double>(0) == 4);
}

static void unmixing() {
  const Array pixels = matrix({3, 2}, {1, 0, 0, 1, 0.5, 0.5});
  const Endmembers found = endmembers(pixels, {.count = 2});
  CHECK(std::abs(unmix(pixels, found.spectra).at<double>(2, 0) - 0.5) < 1e-12);
  CHECK(residual(pixels, found.spectra, unmix(pixels, found.spectra)).at<double>(2) < 1e-12);
  CHECK(spectral_angle(pixels, found.spectra).shape == Dims{3, 2});
}

static void counting() {
  const Array one_material = matmul(rowcol::random({50, 1}), matrix({1, 4}, {1, 2, 3, 4}));
  CHECK(count_endmembers(one_material) == 1);
}

static void scenes() {
  const Metadata nanometres{.wavelengths = {500, 600}};
  save("example_scene.hdr", matrix({1, 1, 2}, {2500, 7500}), {.metadata = &nanometres});
  const Metadata micrometres{.wavelengths = {0.6, 0.5}, .spectra_names = {"grass", "soil"}};
  save("example_library.sli", matrix({2, 2}, {0, 1, 1, 0}), {.metadata = &micrometres});
  const Scene scene = open_scene("example_scene.hdr", {.scale = 1e-4});
  const Library library = open_library("example_library.sli");
  const Array abundances = unmix(scene, library);
  CHECK(residual(scene, library, abundances).at<double>(0, 0) < 1e-12);
  const Fractions unshaded = fractions(scene, library, {.shade = true});
  CHECK(unshaded.names == library.names() && unshaded.values.shape == abundances.shape);
  CHECK(std::abs(abundances.at<double>(0, 0, 0) - 0.25) < 1e-12);
  scene.save("example_abundances.hdr", abundances, library.names());
}

static void classes() {
  const Array pixels = matrix({2, 2}, {1, 9, 1, 1});
  const Array found = classify(pixels, matrix({2, 2}, {1, 0, 0, 1}), {.max_angle = 0.5});
  CHECK(found.at<std::int32_t>(0) == 1 && found.at<std::int32_t>(1) == -1);
}

static void components() {
  const Array image = matrix({3, 3, 1}, {0, 1, 5, 4, 2, 3, 7, 6, 8});
  CHECK(std::abs(pca(image, 1).variances.at<double>(0) - 7.5) < 1e-12);
  CHECK(mnf(image, 1).scores.shape == Dims{3, 3, 1});
}

static void detecting() {
  const Array pixels = matrix({4, 1}, {0, 0, 0, 4});
  CHECK(std::abs(detect(pixels).at<double>(3) - 2.25) < 1e-12);
  const Array target = matrix({1}, {4});
  const Array scores = detect(pixels, {.target = target, .method = parse_detector("matched")});
  CHECK(std::abs(scores.at<double>(3) - 1) < 1e-12);
}

static void resampling() {
  const std::vector<double> from{500, 600};
  const std::vector<double> to{550};
  CHECK(resample(matrix({2}, {1, 3}), from, to).at<double>(0) == 2);
}

int main() try {
  for (const auto example : {arrays,
                             classes,
                             components,
                             detecting,
                             shapes_and_places,
                             types,
                             names,
                             machine,
                             gpu_settings,
                             sums,
                             spreads,
                             maxima,
                             minima,
                             products,
                             systems,
                             determinants,
                             eigenvalues,
                             triangles,
                             orthogonal_factors,
                             singular_values,
                             least_squares,
                             sparse_products,
                             sparse_files,
                             files,
                             mapped_file,
                             windows,
                             containers,
                             tables,
                             unmixing,
                             counting,
                             scenes,
                             resampling}) {
    example();
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return 1;
}
