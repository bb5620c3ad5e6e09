// The bytes of .npy files, as NumPy writes them.
#pragma once

#include <bit>
#include <string>

#include <hyperplane/core/types.hpp>

namespace support {

/// A file of version 1, whose cells start at a multiple of 64 bytes.
inline std::string npy_with(std::string header, const std::string& cells) {
  header.append(63 - (10 + header.size()) % 64, ' ') += '\n';
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header + cells;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& cells,
                       bool column_major = false) {
  return npy_with(hyperplane::detail::concat("{'descr': '", type, "', 'fortran_order': ",
                                             column_major ? "True" : "False", ", 'shape': (", shape, "), }"),
                  cells);
}

/// A matrix in its own type and order.
template <class Plain>
std::string npy(const Plain& x) {
  using Scalar = typename Plain::Scalar;
  using hyperplane::detail::concat;
  const char kind = !std::is_integral_v<Scalar> ? 'f' : std::is_signed_v<Scalar> ? 'i' : 'u';
  return npy(concat(std::endian::native == std::endian::little ? '<' : '>', kind, sizeof(Scalar)),
             concat(x.rows(), ", ", x.cols()),
             {reinterpret_cast<const char*>(x.data()), hyperplane::detail::to_size(x.size()) * sizeof(Scalar)},
             !Plain::IsRowMajor);
}

}  // namespace support
