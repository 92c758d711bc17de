// Only compiled, by lifetime_test.sh.

#include <rowcol/rowcol.hpp>
#include <span>
#include <vector>

using namespace rowcol;

void safe(const View& a, Array c) {
  sum(transpose(a));
  View view = c;
  view = c.slice(0, 0, 1);
  const View part = c.swap_axes(0, 1);
  box_filter(part, {.mask = sum(a), .out = empty({2, 2}, DType::float32)});
  c = matmul(c, view, {.out = c});
}

void safe(std::vector<float>& values) {
  const View part = view_of(std::span(values).first(4), 2, 2);
  sum(part, {.out = view_of(values, Dims())});
}

void refused() {
  sum(view_of(std::vector<float>(4)));        // warns
  sum(view_of(std::vector<float>(4), 2, 2));  // warns
  sum(view_of(std::array<float, 4>(), {4}));  // warns
}

void dangling(View a) {
  const View sums = sum(a, {.axis = 0});  // Clang warns
  const MutableView means = mean(a);      // Clang warns
  const View factors = lu(a).packed;      // Clang warns
  a = matmul(sums, means);                // warns
  sum(factors);
}
