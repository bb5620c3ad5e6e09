// Pipelines for the models that Python saves, and the encoding of files and data frames for those that it loads.
#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <hyperplane/pipeline/detail/input.hpp>

#include "arrays.hpp"

namespace binding {

/// Encoded rows in blocks, and the warnings about them.
using Encoded = std::pair<std::vector<hp::FeatureMatrix>, hp::Names>;

/// Numbers, with NaN for a missing one; or each row's place among distinct texts, with -1 for a missing one.
using FrameColumn = std::variant<std::tuple<Numbers<std::int64_t>, hp::Names>, Numbers<double>>;

/// Without names, the features have only positions.
inline hp::Pipeline pipeline_of(const hp::Model<double>& model, const hp::Names& class_names,
                                const hp::Names& feature_names, const std::string& label) {
  if (feature_names.empty()) return {model, class_names, 1};
  return {model, class_names, hp::Encoding::unchanged(feature_names, label, true)};
}

inline Encoded encode_table(const hp::Pipeline& pipeline, const hp::Table& table) {
  const auto encoder = pipeline.table_encoder();
  hp::detail::EncodingWarnings found;
  Encoded encoded;
  encoded.first.push_back(encoder->encode(table, hp::detail::place(encoder->encoding(), table.layout()),
                                          hp::detail::all_rows(table.rows()), found));
  encoded.second = found.warnings(encoder->encoding());
  return encoded;
}

inline Encoded encode_file(const hp::Pipeline& pipeline, const std::filesystem::path& path) {
  hp::TextFile file(path);
  if (!hp::detail::holds_libsvm_for(pipeline, file, {})) {
    return encode_table(pipeline, hp::detail::PlacedTable(pipeline, std::move(file), {}).reader.read_all());
  }
  const auto encode = [&](hp::LibsvmChunk chunk) {
    std::pair<hp::FeatureMatrix, hp::Index> block{{}, chunk.confine_to(pipeline.indexing())};
    chunk.copy_to(block.first.emplace<hp::SparseMatrix<double>>(), pipeline.indexing());
    return block;
  };
  Encoded encoded;
  hp::Index unseen = 0;
  hp::LibsvmReader(std::move(file)).for_each_chunk(encode, [&](const auto& block) {
    encoded.first.push_back(block.first);
    unseen += block.second;
  });
  if (unseen > 0) encoded.second.push_back(hp::detail::unseen_indices_warning(unseen, pipeline.indexing()));
  return encoded;
}

/// Without `names`, the columns are matched by position.
inline Encoded encode_columns(const hp::Pipeline& pipeline, const hp::Names& names,
                              const std::vector<FrameColumn>& columns, hp::Index rows) {
  hp::TableLayout layout{.file = "X", .columns = names, .has_header = !names.empty()};
  while (layout.width() < std::ssize(columns)) layout.columns.push_back(layout.name_by_position(layout.width()));
  // Text from a file with decimal commas may still have them.
  layout.numbers.certain = !pipeline.encoding() || pipeline.encoding()->decimal == '.';
  hp::Table table(std::make_shared<const hp::TableLayout>(std::move(layout)));

  std::vector<std::vector<hp::Cell>> words(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (const auto* coded = std::get_if<0>(&columns[i])) {
      for (const std::string& text : std::get<1>(*coded)) {
        words[i].push_back(table.parse(hp::detail::trimmed(text), true));
      }
    }
  }
  const auto cell = [&](std::size_t column, hp::Index row) {
    if (const auto* coded = std::get_if<0>(&columns[column])) {
      const std::int64_t code = std::get<0>(*coded)(row);
      return code < 0 ? hp::Cell() : words[column].at(static_cast<std::size_t>(code));
    }
    const double number = std::get<1>(columns[column])(row);
    if (hp::detail::is_finite(number)) return hp::Cell(number);
    return hp::detail::is_nan(number) ? hp::Cell() : table.parse(number < 0 ? "-inf" : "inf");
  };
  table.reserve(rows);
  std::vector<hp::Cell> cells(columns.size());
  for (hp::Index row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cell(i, row);
    table.add_row(cells, row + 1);
  }
  return encode_table(pipeline, table);
}

}  // namespace binding
