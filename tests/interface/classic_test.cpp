#include "rowcol/classic.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

TEST(Classic, KahanKeepsWhatCancellationLeaves) {
  const std::array<float, 4> a{1e4F, 1e-3F, 1e-3F, -1e4F};
  const std::array<float, 4> ones{1, 1, 1, 1};
  float product = 0;
  setenv("ROWCOL_KAHAN", "1", 1);
  Matrix_Multi(a.data(), 1, 4, ones.data(), 4, 1, &product);
  unsetenv("ROWCOL_KAHAN");
  EXPECT_FLOAT_EQ(product, 2e-3F);
}

TEST(Classic, AnErrorIsOneLineAndBelongsToItsThread) {
  float value = 0;
  testing::internal::CaptureStderr();
  Matrix_Sum(nullptr, 1, 1, &value, 0);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "Matrix_Sum: in is null\n");
  std::thread([] { EXPECT_STREQ(rowcol_last_error(), ""); }).join();
  EXPECT_STREQ(rowcol_last_error(), "Matrix_Sum: in is null");
}

}  // namespace
