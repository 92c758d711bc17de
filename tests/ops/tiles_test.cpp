// Host data under a limit on GPU memory. The other tests check the CPU's answers, with which these compare.

#include <cmath>

#include "support/memory_limit.hpp"
#include "support/targets.hpp"

namespace rowcol::test {
namespace {

using GpuTiles = NeedsGpu;
using Results = std::vector<Array>;

constexpr int64_t kib = 1024;

/// `tolerance` is relative to the largest result.
testing::AssertionResult agrees_in_tiles(int64_t limit, const std::function<Results(Device)>& call,
                                         long double tolerance = 0) {
  const Results expected = call("cpu");
  const MemoryLimit limited(limit);
  const Profile profile;
  const Results found = call("gpu");
  const CallReport report = profile.calls().back();
  if (report.device != "gpu:0" || report.peak_gpu_bytes > limit ||
      !report.algorithm.ends_with(" tiles, replanned for lack of GPU memory")) {
    return testing::AssertionFailure() << to_string(report);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Numbers numbers = numbers_of(expected[i]);
    long double largest = 0;
    for (const Number& number : numbers) largest = std::fmax(largest, std::abs(number));
    auto verdict = holds(found[i], numbers,
                         std::vector(numbers.size(), is_integer(found[i].dtype) ? 0 : tolerance * largest));
    if (!verdict) return verdict << " in result " << i << " of " << to_string(report);
  }
  return testing::AssertionSuccess();
}

/// Small whole numbers, with which any order of summing is exact and extremes are tied.
Array whole_numbers(const Dims& shape, DType dtype, int64_t seed = 0) {
  return make_array(shape, dtype, [&](int64_t i) {
    return Number((i * 7919 + seed + i / 13) % 11, is_complex(dtype) ? (i + seed) % 3 : 0);
  });
}

TEST_F(GpuTiles, ReductionsGiveTheSameBits) {
  for (const Dims& shape : {Dims{150, 170}, Dims{9000, 3}, Dims{2, 13000}, Dims{5, 70, 80}, Dims{26000}}) {
    for (const Layout layout :
         {Layout::row_major, Layout::column_major, Layout::reversed, Layout::unaligned}) {
      for (int axis = -1; axis < shape.size(); ++axis) {
        SCOPED_TRACE(describe(shape, DType::float32, layout) + ", axis " + std::to_string(axis));
        const auto along = axis < 0 ? std::nullopt : std::optional(axis);
        const Placed tied(whole_numbers(shape, DType::float32), layout, Place::host());
        const Placed rough(random_array(shape, DType::float64), layout, Place::host());
        const Placed wide(random_array(shape, DType::int64), layout, Place::host());
        EXPECT_TRUE(agrees_in_tiles(64 * kib, [&](Device device) {
          const auto [values, indices] = max_with_index(tied.view(), {.axis = along, .device = device});
          return Results{values, indices};
        }));
        EXPECT_TRUE(agrees_in_tiles(128 * kib, [&](Device device) {
          return Results{mean(rough.view(), {.axis = along, .accuracy = Accuracy::high, .device = device})};
        }));
        EXPECT_TRUE(agrees_in_tiles(128 * kib, [&](Device device) {
          return Results{mean(wide.view(), {.axis = along, .device = device})};
        }));
      }
    }
  }
}

TEST_F(GpuTiles, SumsRoundOnce) {
  const auto spread = [](DType dtype, long double large) {
    return make_array({40000}, dtype, [=](int64_t i) {
      return i < 2 ? large : i >= 39998 ? -large : i == 20000 ? 1 : 0;
    });
  };
  const MemoryLimit limit(64 * kib);
  EXPECT_TRUE(holds(sum(spread(DType::float32, 1e10L), {.device = "gpu"}), {1}));
  EXPECT_TRUE(holds(sum(spread(DType::float64, 1e25L), {.device = "gpu"}), {1}));
  EXPECT_TRUE(holds(sum(spread(DType::float32, 3e38L), {.accuracy = Accuracy::high, .device = "gpu"}), {1}));
  EXPECT_TRUE(
      holds(sum(spread(DType::float64, 1.7e308L), {.accuracy = Accuracy::high, .device = "gpu"}), {1}));
}

TEST_F(GpuTiles, TheFirstNanWinsWhicheverTileComesFirst) {
  const Array a = whole_numbers({200, 200}, DType::float32);
  a.at<float>(150, 3) = a.at<float>(2, 190) = NAN;
  const Placed columns(a, Layout::column_major, Place::host());
  const MemoryLimit limit(32 * kib);
  EXPECT_TRUE(holds(argmin(columns.view(), {.device = "gpu"}), {590}));
}

TEST_F(GpuTiles, Transposes) {
  for (const Layout layout : all_layouts) {
    for (const Dims& shape : {Dims{130, 90}, Dims{7, 40, 33}}) {
      const Placed a(random_array(shape, DType::complex64), layout, Place::host());
      const Dims turned = a.view().swap_axes(shape.size() - 2, shape.size() - 1).shape;
      EXPECT_TRUE(agrees_in_tiles(64 * kib, [&](Device device) {
        const Placed out(turned, DType::complex64, layout, Place::host());
        transpose(a.view(), {.conjugate = true, .out = out.view(), .device = device});
        EXPECT_TRUE(out.surroundings_are_intact());
        return Results{copy(out.view())};
      })) << describe(shape, DType::complex64, layout);
    }
  }
}

TEST_F(GpuTiles, OutMayOverlapAnInput) {
  const Array a = random_array({150, 150}, DType::float32);
  const Numbers expected = numbers_of(a.swap_axes(0, 1));
  const MemoryLimit limit(32 * kib);
  transpose(a, {.out = a, .device = "gpu"});
  EXPECT_TRUE(holds(a, expected));
}

TEST_F(GpuTiles, Products) {
  const std::vector<std::pair<Dims, Dims>> shapes{
      {{90, 110}, {110, 70}}, {{3, 5000}, {5000, 2}},        {{4000, 3}, {3}},
      {{9000}, {9000}},       {{4, 1, 30, 40}, {3, 40, 20}}, {{5}, {5, 3000}}};
  for (const auto& [left, right] : shapes) {
    for (const DType dtype : {DType::float32, DType::complex128}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        const auto operand = [&](const Dims& shape, int64_t seed) {
          const Array values = whole_numbers(shape, dtype, seed);
          return op == Op::none || shape.size() == 1 ? values : transpose(values);
        };
        const Array a = operand(left, 1);
        const Array b = operand(right, 2);
        const Array old = whole_numbers(matmul(a, b, {.op_a = op, .op_b = op}).shape, dtype);
        for (const double beta : {0, 3}) {
          EXPECT_TRUE(agrees_in_tiles(
              8 * kib * size_of(dtype),
              [&](Device device) {
                const Array out = copy(old);
                matmul(a, b,
                       {.alpha = 2, .beta = beta, .out = out, .op_a = op, .op_b = op, .device = device});
                return Results{out};
              }))
              << to_string(left) << " times " << to_string(right);
        }
      }
    }
  }
}

TEST_F(GpuTiles, AccurateProductsKeepTheirTermsTogether) {
  const Array a = make_array({6, 1500}, DType::float64, [](int64_t i) {
    return i % 1500 == 0 ? 1e20L : i % 1500 == 1499 ? -1e20L : 1;
  });
  const Array b = make_array({1500, 5}, DType::float64, [](int64_t) { return 1; });
  const MemoryLimit limit(100 * kib);
  EXPECT_TRUE(holds(matmul(a, b, {.accuracy = Accuracy::high, .device = "gpu"}), Numbers(30, 1498)));
}

TEST_F(GpuTiles, BoxFilters) {
  for (const Dims& shape : {Dims{120, 130}, Dims{3, 5000}, Dims{70, 60, 3}}) {
    const Array image = random_array(shape, DType::int16);
    const Array mask = whole_numbers({shape[0], shape[1]}, DType::uint8);
    for (const Border border :
         {Border::shrink, Border::reflect, Border::nearest, Border::constant, Border::mirror, Border::wrap}) {
      for (const AxisPair radius : {AxisPair{1}, AxisPair{11, 4}, AxisPair{0, 9}}) {
        BoxFilterOptions options{.radius = radius, .border = border};
        if (radius.columns == 4) options.mask = mask;
        EXPECT_TRUE(agrees_in_tiles(48 * kib, [&](Device device) {
          options.device = device;
          return Results{box_filter(image, options)};
        })) << to_string(shape);
      }
    }
  }
}

TEST_F(GpuTiles, PoolsAndTables) {
  for (const Dims& shape : {Dims{160, 170}, Dims{7, 4000}, Dims{90, 60, 4}}) {
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      SCOPED_TRACE(describe(shape, DType::float32, layout));
      const Placed image(whole_numbers(shape, DType::float32), layout, Place::host());
      for (const AxisPair stride : {AxisPair{1}, AxisPair{2, 7}}) {
        EXPECT_TRUE(agrees_in_tiles(64 * kib, [&](Device device) {
          return Results{
              pool(image.view(), {5, 3}, {.stride = stride, .mode = PoolMode::sum, .device = device})};
        }));
      }
      const Placed integers(random_array(shape, DType::int64), layout, Place::host());
      const Placed complex(whole_numbers(shape, DType::complex64), layout, Place::host());
      for (const Placed* source : {&image, &integers, &complex}) {
        EXPECT_TRUE(agrees_in_tiles(160 * kib, [&](Device device) {
          return Results{summed_area(source->view(), {.device = device})};
        }));
      }
    }
  }
}

TEST_F(GpuTiles, StacksOfImages) {
  for (const Dims& shape : {Dims{30, 4, 14, 15}, Dims{2, 2, 110, 120}}) {
    const Array stack = random_array(shape, DType::int16);
    for (const ImageAxes axes : {ImageAxes{2, 3}, {3, 2}, {1, 3}}) {
      SCOPED_TRACE(to_string(shape) + ", axes " + to_string(Dims{axes.rows, axes.columns}));
      for (const Border border : {Border::shrink, Border::mirror, Border::wrap}) {
        EXPECT_TRUE(agrees_in_tiles(48 * kib, [&](Device device) {
          return Results{
              box_filter(stack, {.border = border, .device = device, .size = {{2, 6}}, .axes = axes})};
        }));
      }
      EXPECT_TRUE(agrees_in_tiles(32 * kib, [&](Device device) {
        return Results{pool(stack, {2, 3}, {.stride = {{1, 2}}, .device = device, .axes = axes})};
      }));
      EXPECT_TRUE(agrees_in_tiles(96 * kib, [&](Device device) {
        return Results{summed_area(stack, {.device = device, .axes = axes})};
      }));
    }
  }
}

TEST_F(GpuTiles, BatchedLinearAlgebra) {
  const Array a = make_array({3, 150, 4, 4}, DType::float64,
                             [](int64_t i) { return std::sin(i) + (i % 16 % 5 == 0 ? 4 : 0); });
  const Array b = random_array({150, 4, 2}, DType::float64);
  const LuFactors factors = lu(a);
  const std::vector<std::function<Results(Device)>> calls{
      [&](Device device) { return Results{inv(a, {.device = device})}; },
      [&](Device device) { return Results{det(a, {.device = device})}; },
      [&](Device device) { return Results{solve(a, b, {.device = device})}; },
      [&](Device device) { return Results{lu_solve(factors.packed, factors.pivots, b, {.device = device})}; },
      [&](Device device) {
        const auto [signs, logs] = slogdet(a, {.device = device});
        return Results{signs, logs};
      },
      [&](Device device) {
        const auto [packed, pivots] = lu(a, {.device = device});
        return Results{packed, pivots};
      }};
  for (const auto& call : calls) EXPECT_TRUE(agrees_in_tiles(32 * kib, call, 1e-13L));

  for (int64_t column = 0; column < 4; ++column) a.at<double>(2, 140, 1, column) = 0;
  const MemoryLimit limit(32 * kib);
  EXPECT_TRUE(fails(ErrorKind::linalg, "inv: the matrix at [2, 140] is singular",
                    [&] { inv(a, {.device = "gpu"}); }));
  EXPECT_TRUE(fails(ErrorKind::linalg, "solve: the matrix at [0, 140] is singular",
                    [&] { solve(a.slice(0, 2, 1), b, {.device = "gpu"}); }));
}

TEST_F(GpuTiles, BatchedDecompositions) {
  const Array a = make_array({3, 70, 4, 4}, DType::float64,
                             [](int64_t i) { return std::sin(i) + (i % 16 % 5 == 0 ? 4 : 0); });
  const View tall = a.slice(3, 0, 3);
  const Array b = random_array({70, 4, 2}, DType::float64);
  // The signs of vectors are free, so those show in the calls that use them.
  const std::vector<std::function<Results(Device)>> calls{
      [&](Device device) { return Results{cholesky(a, {.device = device})}; },
      [&](Device device) { return Results{cho_solve(a, b, {.device = device})}; },
      [&](Device device) { return Results{solve_triangular(a, b, {.device = device})}; },
      [&](Device device) { return Results{eigh(a, {.device = device}).values}; },
      [&](Device device) { return Results{svd(tall, {.device = device}).values}; },
      [&](Device device) { return Results{pinv(tall, {.device = device})}; },
      [&](Device device) { return Results{cond(tall, {.device = device})}; },
      [&](Device device) { return Results{qr(tall, {.mode = QrMode::r, .device = device}).r}; },
      [&](Device device) { return Results{qr(tall, {.device = device}).q}; },
      [&](Device device) {
        const auto [solution, residuals, rank, values] = lstsq(tall, b, {.device = device});
        return Results{solution, residuals, rank, values};
      }};
  for (const auto& call : calls) EXPECT_TRUE(agrees_in_tiles(24 * kib, call, 1e-13L));

  a.at<double>(2, 60, 1, 1) = NAN;
  const MemoryLimit limit(24 * kib);
  EXPECT_TRUE(fails(ErrorKind::linalg, "cholesky: the matrix at [2, 60] holds NaN",
                    [&] { cholesky(a, {.device = "gpu"}); }));
  EXPECT_TRUE(fails(ErrorKind::linalg, "lstsq: the matrix at [2, 60] holds NaN",
                    [&] { lstsq(tall, b, {.device = "gpu"}); }));
}

TEST_F(GpuTiles, Residuals) {
  const Array cube = random_array({12, 30, 64}, DType::float64);
  const Array spectra = random_array({3, 64}, DType::float32, 2);
  const Array abundances = random_array({12, 30, 3}, DType::float32, 3);
  const Array mask = make_array({12, 30}, DType::uint8, [](int64_t i) { return Number(i % 7 != 0); });
  EXPECT_TRUE(agrees_in_tiles(
      96 * kib,
      [&](Device device) {
        return Results{residual(cube, spectra, abundances, {.mask = mask, .device = device})};
      },
      1e-13L));
}

TEST_F(GpuTiles, Cubes) {
  const Array pixels = random_array({60, 70, 24}, DType::float32);
  const Array mask = whole_numbers({60, 70}, DType::uint8);
  const Array spectra = random_array({5, 24}, DType::float64, 2);
  for (const Layout layout : {Layout::row_major, Layout::column_major, Layout::pitched, Layout::reversed}) {
    SCOPED_TRACE(describe(pixels.shape, pixels.dtype, layout));
    const Placed cube(pixels, layout, Place::host());
    for (const auto method : {EndmemberMethod::sga, EndmemberMethod::nfindr, EndmemberMethod::vca}) {
      EXPECT_TRUE(agrees_in_tiles(256 * kib, [&](Device device) {
        const Endmembers found =
            endmembers(cube.view(), {.count = 11, .method = method, .mask = mask, .device = device});
        return Results{found.indices, found.spectra};
      }));
    }
    EXPECT_TRUE(agrees_in_tiles(
        256 * kib,
        [&](Device device) {
          const Endmembers found = endmembers(
              cube.view(), {.count = 3, .method = EndmemberMethod::purified, .mask = mask, .device = device});
          return Results{found.indices, found.spectra};
        },
        1e-6L));
    EXPECT_TRUE(agrees_in_tiles(
        512 * kib,
        [&](Device device) { return Results{unmix(cube.view(), spectra, {.mask = mask, .device = device})}; },
        1e-6L));
    EXPECT_TRUE(agrees_in_tiles(
        256 * kib,
        [&](Device device) { return Results{spectral_angle(spectra, cube.view(), {.device = device})}; },
        1e-12L));
  }
}

TEST_F(GpuTiles, BackgroundsJoinAcrossTheTiles) {
  const Array pixels = random_array({70, 60, 12}, DType::float64);
  // The first rows are left out, and so are whole tiles.
  const Array mask =
      make_array({70, 60}, DType::uint8, [](int64_t i) { return Number(i > 1900 && i % 11 != 0); });
  const Array spectra = random_array({2, 12}, DType::float64, 2);
  for (const Layout layout : {Layout::row_major, Layout::column_major}) {
    const Placed cube(pixels, layout, Place::host());
    EXPECT_TRUE(agrees_in_tiles(
        256 * kib,
        [&](Device device) {
          const Placed out({70, 60, 2}, DType::float64, layout, Place::host());
          const Components found = mnf(cube.view(), 2, {.mask = mask, .out = out.view(), .device = device});
          return Results{copy(found.scores), found.components, found.variances, found.mean,
                         detect(cube.view(), {.target = spectra, .mask = mask, .device = device})};
        },
        1e-11L));
    EXPECT_TRUE(agrees_in_tiles(256 * kib, [&](Device device) {
      return Results{classify(cube.view(), spectra, {.mask = mask, .device = device})};
    }));
  }
}

TEST_F(GpuTiles, WhatCannotBeCutSaysWhatItNeeds) {
  const Array a = random_array({200, 200}, DType::float64);
  const Placed out(a.shape, a.dtype, Layout::row_major, Place::host());
  const MemoryLimit limit(100 * kib);
  EXPECT_TRUE(
      fails(ErrorKind::memory,
            "inv: out of GPU memory: 100.0 KiB is free under ROWCOL_GPU_MEMORY, and the smallest tile "
            "of this job needs about 937.5 KiB",
            [&] { inv(a, {.out = out.view(), .device = "gpu"}); }));
  EXPECT_TRUE(std::isnan(out.view().at<double>(0, 0)));
  EXPECT_TRUE(fails(ErrorKind::memory, "the smallest tile",
                    [&] { box_filter(a, {.radius = 150, .device = "gpu"}); }));
}

TEST_F(GpuTiles, AutoFallsBackToTheCpu) {
  const Array a = random_array({1500, 1500}, DType::float32);
  const MemoryLimit limit(100 * kib);
  const Profile profile;
  const Array product = matmul(a, a, {.device = "auto"});
  EXPECT_EQ(profile.calls().at(0).device, "cpu");
  EXPECT_TRUE(holds(product.slice(0, 0, 9), numbers_of(matmul(a, a, {.device = "cpu"}).slice(0, 0, 9))));
}

TEST_F(GpuTiles, AnErrorMidwayReleasesEverything) {
  const Array cube = random_array({4000, 16}, DType::float32);
  const Array spectra = random_array({3, 16}, DType::float32, 2);
  const Progress stop{[](void*, int64_t done, int64_t total) {
    if (2 * done > total) throw std::runtime_error("stop");
  }};
  const MemoryLimit limit(256 * kib);
  EXPECT_TRUE(fails(ErrorKind::runtime, "unmix: stop",
                    [&] { unmix(cube, spectra, {.progress = stop, .device = "gpu"}); }));
  EXPECT_NO_THROW(empty({256 * kib}, DType::uint8, Place::gpu()));
  EXPECT_TRUE(holds(argmax(cube, {.device = "gpu"}), numbers_of(argmax(cube, {.device = "cpu"}))));
}

TEST_F(GpuTiles, LargeJobsOverlapWithoutALimit) {
  const Array a = random({6000, 7003}, {.dtype = DType::int32});
  const Profile profile;
  const Array turned = transpose(a, {.device = "gpu"});
  EXPECT_TRUE(profile.calls().at(0).algorithm.ends_with(" tiles")) << profile.calls()[0].algorithm;
  for (const int axis : {0, 1}) {
    EXPECT_TRUE(holds(sum(turned, {.axis = axis, .device = "gpu"}),
                      numbers_of(sum(a, {.axis = 1 - axis, .device = "cpu"}))));
  }
}

}  // namespace
}  // namespace rowcol::test
