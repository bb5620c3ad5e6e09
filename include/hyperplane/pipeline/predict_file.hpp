// Predictions for a file of any size, as CSV.
#pragma once

#include <functional>

#include <hyperplane/pipeline/detail/input.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>

namespace hyperplane {

struct PredictOptions {
  bool probabilities = false;  ///< Adds one column for each class.
  TableFormat format{};
  int threads = 0;
};

namespace detail {

/// Text that a spreadsheet would run as a formula gets an apostrophe, which marks it as text.
inline std::string csv_field(std::string_view text) {
  const std::string_view content = trimmed(text);
  const bool formula = content.find_first_of("=+-@") == 0 && !plain_number(content);
  std::string field = formula ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.empty() || field.find_first_of(",;\t\"\r\n") != std::string::npos ? '"' + field + '"' : field;
}

class PredictionFormat {
 public:
  PredictionFormat(const Pipeline& pipeline, bool probabilities) : pipeline_(pipeline), probabilities_(probabilities) {
    for (const std::string& name : pipeline.class_names()) fields_.push_back(csv_field(name));
  }

  std::string header() const {
    std::string line = "prediction";
    for (const std::string& field : probabilities_ ? fields_ : Names()) line += ',' + field;
    return line + '\n';
  }

  std::string lines(const FeatureMatrix& x) const {
    const Labels classes = pipeline_.classify(x, 1);
    const Matrix<double> probabilities = probabilities_ ? pipeline_.probabilities(x, 1) : Matrix<double>();
    std::string text;
    for (Index row = 0; row < classes.size(); ++row) {
      text += fields_[to_size(classes[row])];
      for (Index k = 0; k < probabilities.cols(); ++k) append_number(text += ',', probabilities(row, k));
      text += '\n';
    }
    return text;
  }

 private:
  const Pipeline& pipeline_;
  bool probabilities_;
  Names fields_;
};

}  // namespace detail

/// Reads a table or a LIBSVM file in memory that does not grow with it, and passes CSV to `write`, piece by piece: a
/// header, and then one line for each row. The file needs no label.
inline Remarks predict_file(const Pipeline& pipeline, TextFile file, const std::function<void(std::string_view)>& write,
                            const PredictOptions& options = {}) {
  const detail::PredictionFormat csv(pipeline, options.probabilities);
  if (detail::holds_libsvm_for(pipeline, file, options.format)) {
    const auto predict = [&](LibsvmChunk chunk) {
      const Index unseen = chunk.confine_to(pipeline.indexing());
      FeatureMatrix x;
      chunk.copy_to(x.emplace<SparseMatrix<double>>(), pipeline.indexing());
      return std::pair(csv.lines(x), unseen);
    };
    Index unseen = 0;
    write(csv.header());
    LibsvmReader(std::move(file))
        .for_each_chunk(
            predict,
            [&](const auto& result) {
              write(result.first);
              unseen += result.second;
            },
            options.threads);
    return {{}, unseen > 0 ? Names{detail::unseen_indices_warning(unseen, pipeline.indexing())} : Names()};
  }
  detail::PlacedTable input(pipeline, std::move(file), options.format);
  const auto predict = [&](const Table& rows) {
    detail::EncodingWarnings found;
    std::string lines =
        csv.lines(input.encoder->encode(rows, input.placement, detail::all_rows(rows.rows()), found, 1));
    return std::pair(std::move(lines), std::move(found));
  };
  detail::EncodingWarnings surprises;
  write(csv.header());
  input.reader.for_each_chunk(
      predict,
      [&](const auto& result) {
        write(result.first);
        surprises.merge(result.second);
      },
      options.threads);
  return input.remarks(surprises);
}

/// The same for a matrix.
inline Remarks predict_file(const Pipeline& pipeline, const NpyMatrix& x,
                            const std::function<void(std::string_view)>& write, const PredictOptions& options = {}) {
  using detail::RowSet;
  detail::refuse_format_of_matrix(options.format, x.name());
  const detail::Design design = detail::checked_design(x, pipeline);
  const detail::PredictionFormat csv(pipeline, options.probabilities);
  const Index step = detail::rows_per_block(x.cols(), std::ssize(pipeline.class_names()));
  RowSet rest{0, x.rows()};
  const auto next = [&](RowSet& block) {
    block = rest.part(0, step);
    rest = rest.part(block.count, rest.count);
    return block.count > 0;
  };
  write(csv.header());
  detail::parallel_in_order<RowSet>(
      options.threads, next, [&](RowSet block) { return csv.lines(detail::copy_of_rows(design, block)); }, write);
  return {};
}

}  // namespace hyperplane
