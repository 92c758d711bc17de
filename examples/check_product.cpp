// check_product A B C: checks that the float64 matrix in C is A times B.
//
// It compares C x with A (B x) for a random x in plain loops, which takes n^2 steps and exposes any wrong
// element.

#include <cmath>
#include <iostream>
#include <rowcol/rowcol.hpp>
#include <vector>

namespace {

/// A vector, and for each element the sum of the magnitudes that went into it.
struct Bounded {
  std::vector<long double> values;
  std::vector<long double> magnitudes;
};

Bounded times(const rowcol::View& matrix, const Bounded& x) {
  const auto rows = static_cast<std::size_t>(matrix.shape[0]);
  Bounded result{std::vector<long double>(rows), std::vector<long double>(rows)};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < x.values.size(); ++column) {
      const double element = matrix.at<double>(row, column);
      result.values[row] += element * x.values[column];
      result.magnitudes[row] += std::abs(element) * x.magnitudes[column];
    }
  }
  return result;
}

bool is_product(const rowcol::View& a, const rowcol::View& b, const rowcol::View& c) {
  if (a.rank() != 2 || b.rank() != 2 || a.shape[1] != b.shape[0]) return false;
  if (c.shape != rowcol::Dims{a.shape[0], b.shape[1]}) return false;
  const rowcol::Array random = rowcol::random({b.shape[1]}, {.seed = 99});
  const std::vector<long double> x(random.as<double>(), random.as<double>() + random.size());
  const Bounded expected = times(a, times(b, {x, x}));
  const Bounded found = times(c, {x, x});
  for (std::size_t row = 0; row < found.values.size(); ++row) {
    if (!(std::abs(found.values[row] - expected.values[row]) <= 1e-14 * expected.magnitudes[row]))
      return false;
  }
  return true;
}

}  // namespace

int main(int count, char** words) {
  if (count != 4) {
    std::cerr << "usage: check_product A B C\n";
    return 2;
  }
  try {
    const bool right = is_product(rowcol::load(words[1]), rowcol::load(words[2]), rowcol::load(words[3]));
    std::cout << words[3] << (right ? " is " : " is NOT ") << words[1] << " times " << words[2] << '\n';
    return right ? 0 : 1;
  } catch (const rowcol::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
