// From a table of numbers straight to a matrix.
#pragma once

#include <optional>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/like.hpp>
#include <hyperplane/data/table_reader.hpp>

namespace hyperplane {

/// A column is given by its name, in any case, or by its position from 1.
struct CsvOptions {
  std::string label{};  ///< If empty: the last column of a file with no header, or the only column that could be it.
  std::optional<Like> like{};
  Names drop{};
  Names keep{};  ///< Columns to keep although they seem only to name the rows.
  TableFormat format{};
  int threads = 0;
};

/// Reads a table whose features are all numbers, as they are written. Rows with no label and columns that only name
/// the rows are left out, which `.notes` tells.
template <Real Scalar = double>
BasicDataset<Matrix<Scalar>> load_csv(const std::filesystem::path& path, const CsvOptions& options = {});

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/csv_impl.hpp>
#endif
