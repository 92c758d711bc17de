#include "support/reference.hpp"

namespace rowcol::test {
namespace {

/// Calls `term(output, position along the axis, value)` in row-major order.
template <class Term>
void for_each_term(const View& a, std::optional<int> axis, Term term) {
  const int64_t length = axis ? a.shape[*axis] : a.size();
  int64_t inner = 1;
  for (int later = axis.value_or(a.rank()) + 1; later < a.rank(); ++later) inner *= a.shape[later];
  int64_t i = 0;
  for (const Number& value : numbers_of(a)) {
    term(i / inner / length * inner + i % inner, i / inner % length, value);
    ++i;
  }
}

std::size_t output_count(const View& a, std::optional<int> axis) {
  return axis ? a.size() / a.shape[*axis] : 1;
}

}  // namespace

long double finite_size(const Number& value) {
  const auto size = [](long double part) { return std::isfinite(part) ? std::abs(part) : 0; };
  return size(value.real()) + size(value.imag());
}

Sums reference_sum(const View& a, std::optional<int> axis) {
  Sums sums{Numbers(output_count(a, axis)), std::vector<long double>(output_count(a, axis))};
  for_each_term(a, axis, [&](int64_t output, int64_t /*position*/, const Number& value) {
    sums.values[output] += value;
    sums.magnitudes[output] += finite_size(value);
  });
  return sums;
}

Extremes reference_extremes(const View& a, std::optional<int> axis, bool smallest, bool magnitude) {
  Extremes best{Numbers(output_count(a, axis)), Numbers(output_count(a, axis))};
  const auto rank = [&](const Number& value) {
    const long double size = value.imag() == 0
                                 ? std::abs(value.real())
                                 : std::sqrt(value.real() * value.real() + value.imag() * value.imag());
    return (smallest ? -1 : 1) * (magnitude ? size : value.real());
  };
  for_each_term(a, axis, [&](int64_t output, int64_t position, const Number& value) {
    const long double leader = rank(best.values[output]);
    if (position == 0 || (!std::isnan(leader) && (std::isnan(rank(value)) || rank(value) > leader))) {
      best.values[output] = value;
      best.indices[output] = static_cast<long double>(position);
    }
  });
  return best;
}

Sums reference_product(const View& a, bool conjugate_a, const View& b, bool conjugate_b) {
  const int64_t m = a.shape[a.rank() - 2];
  const int64_t k = a.shape[a.rank() - 1];
  const int64_t n = b.shape[b.rank() - 1];
  const Numbers left = numbers_of(a);
  const Numbers right = numbers_of(b);
  Sums sums{Numbers(a.size() / k * n), std::vector<long double>(a.size() / k * n)};
  for (int64_t row = 0; row < a.size() / k; ++row) {
    for (int64_t term = 0; term < k; ++term) {
      for (int64_t column = 0; column < n; ++column) {
        const Number x = left[row * k + term];
        const Number y = right[(row / m * k + term) * n + column];
        sums.values[row * n + column] += (conjugate_a ? std::conj(x) : x) * (conjugate_b ? std::conj(y) : y);
        sums.magnitudes[row * n + column] += finite_size(x) * finite_size(y);
      }
    }
  }
  return sums;
}

}  // namespace rowcol::test
