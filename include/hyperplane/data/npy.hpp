// NumPy's .npy files, mapped into memory and used where they lie.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <hyperplane/core/detail/compiled.hpp>

namespace hyperplane {

/// A matrix in the file's own type and order. An array of one dimension is one column. Copies share the numbers, and
/// views are valid while a copy lives.
class NpyMatrix {
 public:
  template <Number Scalar>
  using View = Eigen::Map<const Matrix<Scalar>, Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

  /// Views the bytes of a whole file, which `owner` or else the caller keeps alive. Messages call it `name`.
  HYPERPLANE_COMPILED NpyMatrix(std::string_view bytes, std::string name, std::shared_ptr<const void> owner = {});

  const std::string& name() const { return name_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  /// `Eigen::half` is float16, and `std::uint8_t` is also bool.
  template <Number Scalar>
  bool holds() const {
    return type_ == type_name<Scalar>();
  }

  /// The numbers, which must have this type.
  template <Number Scalar>
  View<Scalar> view() const& {
    if (!holds<Scalar>()) {
      detail::fail(name_, " holds ", type_, ", not ", type_name<Scalar>(), "; `visit` takes any type");
    }
    const Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic> steps(column_major_ ? 1 : cols_, column_major_ ? rows_ : 1);
    return View<Scalar>(static_cast<const Scalar*>(cells_), rows_, cols_, steps);
  }
  template <Number Scalar>
  void view() const&& = delete;  // the view would outlive the mapping

  /// Returns `use(view)` for the type that the file holds. That must be the same kind of result for every type.
  template <class Use>
  auto visit(const Use& use) const {
    return visit_among<Use, float, double, Eigen::half, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                       std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(use);
  }

 private:
  static std::string type_name(char kind, std::size_t bytes) {
    return (kind == 'f' ? "float" : kind == 'i' ? "int" : "uint") + std::to_string(8 * bytes);
  }

  template <Number Scalar>
  static std::string type_name() {
    static_assert(!std::is_same_v<Scalar, bool> && !std::is_same_v<Scalar, Eigen::bfloat16>,
                  "hyperplane: view NumPy's bool as std::uint8_t, and its float16 as Eigen::half");
    return type_name(!std::is_integral_v<Scalar> ? 'f' : std::is_signed_v<Scalar> ? 'i' : 'u', sizeof(Scalar));
  }

  template <class Use, class Scalar, class... Others>
  auto visit_among(const Use& use) const {
    if constexpr (sizeof...(Others) > 0) {
      if (!holds<Scalar>()) return visit_among<Use, Others...>(use);
    }
    return use(view<Scalar>());
  }

  std::string name_;
  std::shared_ptr<const void> owner_;
  const void* cells_ = nullptr;
  std::string type_;
  Index rows_ = 0;
  Index cols_ = 0;
  bool column_major_ = false;
};

/// Maps a file from `numpy.save`, which must not change while it is in use. Only numbers in the other byte order, or
/// out of alignment, are copied.
HYPERPLANE_COMPILED NpyMatrix load_npy(const std::filesystem::path& path);

/// Whether the file is named .npy, or begins as one does. Nothing is taken from a pipe.
HYPERPLANE_COMPILED bool is_npy(const std::filesystem::path& path);

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/npy_impl.hpp>
#endif
