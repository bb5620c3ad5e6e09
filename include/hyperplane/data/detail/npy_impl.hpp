// From the bytes of a .npy file to a matrix.
#pragma once

#include <algorithm>
#include <fstream>
#include <vector>

#include <hyperplane/data/detail/mapped_file.hpp>
#include <hyperplane/data/detail/npy_header.hpp>
#include <hyperplane/data/npy.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED NpyMatrix::NpyMatrix(std::string_view bytes, std::string name, std::shared_ptr<const void> owner)
    : name_(std::move(name)), owner_(std::move(owner)) {
  const detail::NpyHeader header(bytes, name_);
  if (header.holds_text()) detail::fail(name_, " holds text, but a matrix needs numbers");
  const std::size_t cell = detail::to_size(header.cell_bytes);
  const std::size_t size = header.data.size();
  cells_ = header.data.data();
  type_ = type_name(header.kind, cell);
  rows_ = header.rows;
  cols_ = header.cols;
  column_major_ = header.column_major;
  if ((!header.swapped || cell == 1) && reinterpret_cast<std::uintptr_t>(cells_) % cell == 0) return;

  auto copy = std::make_shared<std::vector<char>>(header.data.begin(), header.data.end());
  char* const cells = copy->data();
  for (std::size_t at = 0; header.swapped && at < size; at += cell) std::reverse(cells + at, cells + at + cell);
  cells_ = cells;
  owner_ = std::move(copy);
}

HYPERPLANE_COMPILED NpyMatrix load_npy(const std::filesystem::path& path) {
  const detail::MappedFile file(path);
  return {file.bytes, path.string(), file.owner};
}

HYPERPLANE_COMPILED bool is_npy(const std::filesystem::path& path) {
  if (path.extension() == ".npy") return true;
  std::error_code absent;
  if (!is_regular_file(path, absent)) return false;
  std::string start(detail::npy_signature.size(), ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == detail::npy_signature;
}

}  // namespace hyperplane
