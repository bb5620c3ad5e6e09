// Labels from lines of text, and from a .npy array.
#pragma once

#include <array>
#include <bit>

#include <hyperplane/data/detail/mapped_file.hpp>
#include <hyperplane/data/detail/npy_header.hpp>
#include <hyperplane/data/detail/text/fields.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>
#include <hyperplane/data/label_list.hpp>
#include <hyperplane/data/npy.hpp>

namespace hyperplane {
namespace detail {

/// NumPy pads its strings with zeros, and its Unicode strings are UTF-32.
inline std::string npy_string(const NpyHeader& header, Index row, const std::string& name) {
  const std::string_view cell = header.data.substr(to_size(row * header.cell_bytes), to_size(header.cell_bytes));
  std::string text(header.kind == 'S' ? cell : "");
  bool valid = true;
  for (std::size_t at = 0; header.kind == 'U' && at < cell.size() && valid; at += 4) {
    std::array<char, 4> bytes{cell[at], cell[at + 1], cell[at + 2], cell[at + 3]};
    if (header.swapped) std::reverse(bytes.begin(), bytes.end());
    const auto code = std::bit_cast<char32_t>(bytes);
    valid = code <= 0x10ffff;
    if (valid) append_character(text, code);
  }
  text.erase(text.find_last_not_of('\0') + 1);
  if (!valid || valid_prefix(text) < text.size()) fail(name, ": the label at [", row, "] is not Unicode text");
  return text;
}

HYPERPLANE_COMPILED LabelList npy_labels(std::string_view bytes, const std::string& name) {
  const NpyHeader header(bytes, name);
  if (header.cols != 1) {
    fail(name, " has ", header.cols, " columns, but labels are one; of one-hot rows, save .argmax(axis=1)");
  }
  LabelList list{.file = name};
  if (header.holds_text()) {
    for (Index row = 0; row < header.rows; ++row) list.labels.push_back(npy_string(header, row, name));
    return list;
  }
  NpyMatrix(bytes, name).visit([&]<class View>(const View& column) {
    for (const auto value : std::span(column.data(), to_size(header.rows))) {
      if constexpr (std::is_integral_v<typename View::Scalar>) {
        list.labels.push_back(header.kind != 'b' ? std::to_string(value) : value != 0 ? "True" : "False");
      } else {
        const auto number = static_cast<double>(value);
        list.labels.push_back(is_finite(number) ? number_text(number) : "");
      }
    }
  });
  return list;
}

}  // namespace detail

HYPERPLANE_COMPILED LabelList read_label_lines(TextFile file) {
  LabelList list{.file = file.name(), .from_lines = true};
  for (detail::Chunk chunk; file.read(chunk, [](std::string_view lines) { return lines.size(); });) {
    TextFile::check_text(chunk.text, chunk.first_line, list.file);
    for (std::string_view text = chunk.text; !text.empty();) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      list.labels.emplace_back(detail::trimmed(text.substr(0, end)));
      text.remove_prefix(std::min(end + 1 + text.substr(end).starts_with("\r\n"), text.size()));
    }
  }
  for (; !list.labels.empty() && list.labels.back().empty(); ++list.empty_last_lines) list.labels.pop_back();
  return list;
}

HYPERPLANE_COMPILED LabelList load_labels(const std::filesystem::path& path) {
  return is_npy(path) ? detail::npy_labels(detail::MappedFile(path).bytes, path.string()) : read_label_lines(path);
}

}  // namespace hyperplane
