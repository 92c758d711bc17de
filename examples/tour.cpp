// Views of your own memory, options, errors, and data that stays on the GPU.

#include <iostream>
#include <rowcol/rowcol.hpp>
#include <vector>

int main() {
  try {
    const std::vector<float> values{1, 2, 3, 4, 5, 6};
    const rowcol::View a(values.data(), {2, 3});

    const rowcol::Array sums = rowcol::sum(a, {.axis = 0});
    std::cout << "sum of the last column: " << sums.at<float>(2) << '\n';

    // Results live where their inputs do, so a chain on GPU arrays moves nothing over the link.
    const rowcol::Place place = rowcol::gpu_available() ? rowcol::Place::gpu() : rowcol::Place::host();
    const rowcol::Array moved = rowcol::copy(a, {.place = place});
    const rowcol::Array gram = rowcol::matmul(moved, moved, {.op_b = rowcol::Op::transpose});
    const rowcol::Array largest = rowcol::copy(rowcol::max(gram), {.place = rowcol::Place::host()});
    std::cout << "largest element of a times its transpose: " << largest.at<float>() << '\n';
    return sums.at<float>(2) == 9 && largest.at<float>() == 77 ? 0 : 1;
  } catch (const rowcol::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
