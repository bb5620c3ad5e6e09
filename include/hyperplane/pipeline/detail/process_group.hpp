// The processes that read one file together, each its own share, and how they pool what they have seen.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/data/detail/encoding/encoding_learner.hpp>
#include <hyperplane/data/detail/text/text_file.hpp>

namespace hyperplane::detail {

template <class Archive>
void transfer(Archive& archive, WordCounts& seen) {
  Names words = seen.words.words();
  archive(words, seen.counts, seen.total);
  seen.words = Dictionary(words);
}

template <class Archive>
void transfer(Archive& archive, ColumnSummary& seen) {
  auto& [count, mean, squares, least, greatest, whole] = seen.numbers;
  archive(count, mean, squares, least, greatest, whole, seen.missing, seen.words, seen.first_word, seen.has_all_levels);
  transfer(archive, seen.levels);
}

template <class Archive>
void transfer(Archive& archive, EncodingLearner::Column& seen) {
  transfer(archive, seen.summary);
  transfer(archive, seen.terms);
  archive(seen.documents);
}

struct ProcessGroup {
  Share share{};
  /// Gives every process the bytes of all, in the order of their shares. Empty if there is just this one.
  std::function<Names(const std::string&)> gather{};

  /// Calls `merge(value)` with each process's value, in the same order on all. `fields(archive, value)` lists its
  /// parts.
  template <class Value, class Fields, class Merge>
  void pool(Value own, const Fields& fields, const Merge& merge) const {
    constexpr std::string_view heading = "message between processes";
    if (!gather) return merge(own);
    ArchiveWriter writer(heading);
    fields(writer, own);
    for (const std::string& bytes : gather(std::move(writer).finish())) {
      ArchiveReader reader(heading, bytes);
      Value value{};
      fields(reader, value);
      merge(value);
    }
  }

  template <class Value, class Merge>
  void pool(Value own, const Merge& merge) const {
    pool(
        std::move(own), [](auto& archive, Value& value) { archive(value); }, merge);
  }

  /// For summaries of columns.
  template <class Item, class Merge>
  void pool_each(std::vector<Item> own, const Merge& merge) const {
    const auto fields = [](auto& archive, std::vector<Item>& items) {
      archive.each(items, [&](Item& item) { transfer(archive, item); });
    };
    pool(std::move(own), fields, merge);
  }

  /// Each column's summary over all shares, if `own` has those of this share.
  std::vector<ColumnSummary> pooled(std::vector<ColumnSummary> own) const {
    std::vector<ColumnSummary> total(own.size());
    pool_each(std::move(own), [&](const std::vector<ColumnSummary>& columns) {
      for (std::size_t i = 0; i < total.size(); ++i) total[i].merge(columns[i]);
    });
    return total;
  }
};

}  // namespace hyperplane::detail
