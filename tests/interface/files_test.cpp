// The C++ side of files. The formats themselves are tested through the command line, against NumPy.

#include <unistd.h>

#include "support/targets.hpp"

namespace rowcol::test {
namespace {

class Files : public OnEachTarget {
 protected:
  Files() { std::filesystem::create_directories(folder); }
  ~Files() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = testing::TempDir() + "/rowcol-files-" + std::to_string(getpid());
};

TEST_P(Files, SaveTakesAnyLayoutAndPlace) {
  const Array values = random_array({5, 7}, DType::complex64);
  for (const char* name : {"a.npy", "a.bin", "a.csv"}) {
    for (const Layout layout : all_layouts) {
      save(folder / name, Placed(values, layout, place()).view());
      EXPECT_TRUE(
          holds(load(folder / name, {.shape = values.shape, .dtype = values.dtype}), numbers_of(values)));
    }
  }
}

TEST_P(Files, ThreadsShareALongMatrixMarketFile) {
  const Array values = random_array({400, 500}, DType::float64);
  save(folder / "a.mtx", placed(values));
  EXPECT_TRUE(holds(load(folder / "a.mtx"), numbers_of(values)));
  // Each thread meets a number that the type cannot hold.
  EXPECT_TRUE(fails(ErrorKind::value, "line 3: ", [&] { load(folder / "a.mtx", {.dtype = DType::int8}); }));
}

TEST_P(Files, ImagesTakeAnyLayoutAndPlace) {
  const Array values = random_array({5, 7, 3}, DType::uint16);
  for (const Layout layout : all_layouts) {
    save(folder / "a.ppm", Placed(values, layout, place()).view());
    EXPECT_TRUE(holds(load(folder / "a.ppm", {.shape = values.shape}), numbers_of(values)));
  }
}

TEST_P(Files, NormalizeScalesToTheImagesRange) {
  const Array values = make_array({2, 2}, DType::float32, {-1, 0, 4, NAN});
  EXPECT_TRUE(fails(ErrorKind::type, "--normalize", [&] { save(folder / "a.pgm", values); }));
  for (const Layout layout : all_layouts) {
    std::vector<std::string> notes;
    save(folder / "a.pgm", Placed(values, layout, place()).view(), {.normalize = true, .notes = &notes});
    EXPECT_TRUE(holds(load(folder / "a.pgm"), {0, 13107, 65535, 0}));
    EXPECT_EQ(notes, std::vector<std::string>{"wrote 1 NaN values as 0"});
  }
}

TEST_P(Files, WritingToALoadedArrayLeavesTheFile) {
  save(folder / "a.npy", placed({2}, DType::int32, {1, 2}));
  load(folder / "a.npy").at<int>(0) = 9;
  EXPECT_TRUE(holds(load(folder / "a.npy"), {1, 2}));
}

TEST_P(Files, ACreatedFileServesAsOut) {
  copy(placed({2, 2}, DType::float32, {1, 2, 3, 4}),
       {.out = create(folder / "a.npy", {2, 2}, DType::float32)});
  transpose(load(folder / "a.npy"),
            {.out = create(folder / "b.bin", {2, 2}, DType::float32), .device = device()});
  EXPECT_TRUE(holds(load(folder / "b.bin", {.dtype = DType::float32}), {1, 3, 2, 4}));
  EXPECT_TRUE(
      fails(ErrorKind::value, "cannot be mapped", [&] { create(folder / "a.csv", {1}, DType::uint8); }));
}

ROWCOL_RUN_ON_EACH_TARGET(Files);

}  // namespace
}  // namespace rowcol::test
