#pragma once

// Views of other libraries' arrays. They are recognised by their members, so no header of theirs is needed.

#include <functional>
#include <limits>
#include <ranges>

#include "rowcol/view.hpp"

namespace rowcol {

/// Returns a shape, or strides, from numbers of any integer types. Braces take only those that fit int64.
/// @param values One number for each axis.
/// @throws value A number does not fit int64.
template <std::integral... Integers>
Dims make_dims(Integers... values) {
  if ((std::cmp_greater(+values, std::numeric_limits<std::int64_t>::max()) || ...))
    throw Error(ErrorKind::value, "make_dims: a number does not fit int64");
  return {static_cast<std::int64_t>(values)...};
}

namespace detail {

template <class Pointer>
concept ElementPointer =
    std::is_pointer_v<Pointer> && Element<std::remove_const_t<std::remove_pointer_t<Pointer>>>;

/// An accessor that scales or conjugates returns no reference, and its memory does not hold its values.
template <class T>
concept LikeMdspan = std::is_lvalue_reference_v<typename std::remove_cvref_t<T>::reference> &&
    requires(T& a) {
  requires ElementPointer<std::remove_cvref_t<decltype(a.data_handle())>>;
  a.extent(0);
  a.mapping().is_strided();
};

template <class T>
concept LikeEigen = requires(T& a) {
  { a.data() } -> ElementPointer;
  a.rows() * a.rowStride() + a.cols() * a.colStride();
};

template <class T>
concept ElementRange = !LikeEigen<T> && std::ranges::contiguous_range<T> && std::ranges::sized_range<T> &&
                       ElementPointer<decltype(std::ranges::data(std::declval<T&>()))>;

/// Eigen's blocks and maps, unlike its matrices, have nothing to free and are not their own `PlainObject`.
template <class T>
concept BorrowsLikeEigen =
    LikeEigen<T> && std::is_trivially_destructible_v<T> && !std::is_base_of_v<typename T::PlainObject, T>;

/// A temporary that owns its elements would be gone before its view.
template <class T>
concept NoOwningTemporary =
    std::is_lvalue_reference_v<T> || std::ranges::borrowed_range<T> || LikeMdspan<T> || BorrowsLikeEigen<T>;

template <class T>
concept ViewableRange = ElementRange<T> && NoOwningTemporary<T>;

template <class T>
concept Viewable = (LikeMdspan<T> || LikeEigen<T> || ElementRange<T>)&&NoOwningTemporary<T>;

template <class T>
using ViewFor = std::conditional_t<std::is_const_v<T>, View, MutableView>;

/// `steps` count elements.
template <class T>
ViewFor<T> strided_view(T* first, const Dims& shape, Dims steps) {
  for (int axis = 0; axis < steps.size(); ++axis) steps[axis] *= std::int64_t{sizeof(T)};
  return {first, shape, steps};
}

template <class Mdspan, std::size_t... axes>
auto view_of_mdspan(const Mdspan& a, std::index_sequence<axes...> /*all*/) {
  if (!a.mapping().is_strided()) throw Error(ErrorKind::value, "view_of: the layout has no strides");
  const bool is_empty = ((a.extent(axes) == 0) || ...);
  return strided_view(a.data_handle() + (is_empty ? 0 : a.mapping()((axes * 0)...)),
                      make_dims(a.extent(axes)...), make_dims(a.stride(axes)...));
}

template <class Matrix>
auto view_of_matrix(Matrix& a) {
  if constexpr (requires { requires Matrix::IsVectorAtCompileTime != 0; }) {
    return strided_view(a.data(), make_dims(a.size()), make_dims(a.innerStride()));
  } else {
    return strided_view(a.data(), make_dims(a.rows(), a.cols()), make_dims(a.rowStride(), a.colStride()));
  }
}

}  // namespace detail

/// Returns a view of another library's array in host or GPU memory: a `MutableView`, or a `View` if the
/// elements are constant. Nothing is copied. A temporary that owns its elements does not compile.
/// @param a A contiguous range such as `std::vector` or `std::span`, anything with the members of
/// `std::mdspan`,
///   or anything with an Eigen matrix's `data`, `rows`, `cols`, `rowStride` and `colStride`. Eigen's vectors
///   have one axis.
/// @throws value The `mdspan`'s layout has no strides, or a temporary turns out to hold its own elements.
template <detail::Viewable Container>
auto view_of(Container&& a) {
  if constexpr (detail::LikeMdspan<Container>) {
    return detail::view_of_mdspan(a, std::make_index_sequence<std::remove_cvref_t<Container>::rank()>());
  } else if constexpr (detail::LikeEigen<Container>) {
    // A `Ref` of a fixed size evaluates an expression into itself, which its type does not show.
    const std::less<const void*> is_before;
    if (!std::is_lvalue_reference_v<Container> && !is_before(a.data(), &a) && is_before(a.data(), &a + 1))
      throw Error(ErrorKind::value, "view_of: the temporary holds its own elements; give it a name");
    return detail::view_of_matrix(a);
  } else {
    return detail::strided_view(std::ranges::data(a), make_dims(std::ranges::size(a)), {1});
  }
}

/// Returns a row-major view of a contiguous range.
/// @param range Such as a `std::vector` or a `std::span`.
/// @param shape The size of each axis.
/// @throws value The shape has more or fewer elements than the range.
template <detail::ViewableRange Range>
auto view_of(Range&& range, const Dims& shape) {
  auto view = view_of(range);
  const std::int64_t elements = view.size();
  view.strides = row_major_strides(shape, size_of(view.dtype));
  view.shape = shape;
  if (view.size() != elements) {
    throw Error(ErrorKind::value, "view_of: " + std::to_string(elements) +
                                      " elements do not make an array of " + to_string(shape));
  }
  return view;
}

/// Returns a row-major view of a contiguous range, with sizes of any integer types.
/// @param range Such as a `std::vector` or a `std::span`.
/// @param first The size of the first axis.
/// @param others The size of each further axis.
/// @throws value The shape has more or fewer elements than the range.
template <detail::ViewableRange Range>
auto view_of(Range&& range, std::integral auto first, std::integral auto... others) {
  return view_of(range, make_dims(first, others...));
}

}  // namespace rowcol
