// A mapped matrix and its labels, as training, evaluation and prediction read them.
#pragma once

#include <hyperplane/data/detail/encoding/labels.hpp>
#include <hyperplane/data/label_list.hpp>
#include <hyperplane/data/npy.hpp>
#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane::detail {

/// Refuses a matrix with NaN or an infinity.
HYPERPLANE_COMPILED Design checked_design(const NpyMatrix& x);

/// The same, and one that the pipeline cannot take.
HYPERPLANE_COMPILED Design checked_design(const NpyMatrix& x, const Pipeline& pipeline);

HYPERPLANE_COMPILED Matrix<double> copy_of_rows(const Design& design, RowSet rows);

/// How many rows to predict at once, so that their copy and their probabilities stay small.
inline Index rows_per_block(Index features, Index classes) {
  return std::clamp<Index>((Index{1} << 20) / (features + classes), 1, 4096);
}

/// A matrix has no header, separator or marks.
HYPERPLANE_COMPILED void refuse_format_of_matrix(const TableFormat& format, const std::string& file);

/// One label for each row of a matrix, spelled and matched as a table's are.
class MatrixLabels {
 public:
  /// With a `separator`, each lists any number of labels.
  HYPERPLANE_COMPILED MatrixLabels(const LabelList& given, const NpyMatrix& x, Names& notes,
                                   std::string separator = {});

  /// Sorted. Values that do not look like classes are refused.
  HYPERPLANE_COMPILED Names classes() const;

  /// Each row's index among the classes.
  HYPERPLANE_COMPILED Labels numbered(const Names& classes, Names& notes) const;

  /// The sorted labels in the lists, and each row's as `LabelCollector::sets` gives them.
  HYPERPLANE_COMPILED Names listed_names(Names& notes) const;
  HYPERPLANE_COMPILED LabelSets sets(Names labels, Names& notes) const;

 private:
  HYPERPLANE_COMPILED void require_all(const LabelColumn& label) const;
  HYPERPLANE_COMPILED LabelCollector collect(const LabelColumn& label) const;

  Table table_;
  std::string separator_;
};

}  // namespace hyperplane::detail

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/pipeline/detail/matrix_input_impl.hpp>
#endif
