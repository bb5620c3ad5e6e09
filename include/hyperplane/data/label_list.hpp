// The labels of a matrix, which come in a file of their own.
#pragma once

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/detail/text/text_file.hpp>

namespace hyperplane {

struct LabelList {
  Names labels{};                   ///< One for each row, as written.
  std::string file = "the labels";  ///< For messages.
  bool from_lines = false;          ///< Then the first may be a header, and a label may stand in quotes.
  Index empty_last_lines = 0;       ///< They are not among the labels.
};

/// Reads one label from each line.
HYPERPLANE_COMPILED LabelList read_label_lines(TextFile file);

/// Reads a .npy array of numbers or strings, or else one label from each line.
HYPERPLANE_COMPILED LabelList load_labels(const std::filesystem::path& path);

namespace detail {

HYPERPLANE_COMPILED LabelList npy_labels(std::string_view bytes, const std::string& name);

}  // namespace detail
}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/label_list_impl.hpp>
#endif
