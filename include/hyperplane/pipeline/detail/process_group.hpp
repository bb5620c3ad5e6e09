// The processes that read one file together, each its own share, and how they pool what they have seen.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/data/detail/encoding/encoding_learner.hpp>
#include <hyperplane/data/detail/text/text_file.hpp>

namespace hyperplane::detail {

struct ProcessGroup {
  Share share{};
  /// Gives every process the bytes of all, in the order of their shares. Empty if there is just this one.
  std::function<Names(const std::string&)> gather{};

  /// Calls `merge(value)` with each process's value, in the same order on all.
  template <class Value, class Merge>
  void pool(Value own, const Merge& merge) const {
    constexpr std::string_view heading = "message between processes";
    if (!gather) return merge(own);
    ArchiveWriter writer(heading);
    writer(own);
    for (const std::string& bytes : gather(std::move(writer).finish())) {
      ArchiveReader reader(heading, bytes);
      Value value{};
      reader(value);
      merge(value);
    }
  }

  /// Each column's summary over all shares, if `own` has those of this share.
  std::vector<ColumnSummary> pooled(std::vector<ColumnSummary> own) const {
    std::vector<ColumnSummary> total(own.size());
    pool(std::move(own), [&](const std::vector<ColumnSummary>& columns) {
      for (std::size_t i = 0; i < total.size(); ++i) total[i].merge(columns[i]);
    });
    return total;
  }
};

}  // namespace hyperplane::detail
