// Counts of the cells that the training rows did not prepare an encoding for.
#pragma once

#include <array>
#include <map>
#include <utility>

#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

class EncodingWarnings {
 public:
  enum class Kind { unseen_level, respelled_level, missing_number, far_number, no_text, unknown_text };

  /// `column` indexes the encoding's columns. `example()` is called for the first cell of each kind.
  template <class Example>
  void add(Index column, Kind kind, const Example& example) {
    if (Count& count = counts_[{column, kind}]; count.cells++ == 0) count.example = example();
  }

  void merge(const EncodingWarnings& later) {
    for (const auto& [key, count] : later.counts_) {
      Count& own = counts_.try_emplace(key, Count{0, count.example}).first->second;
      own.cells += count.cells;
    }
  }

  Names warnings(const Encoding& encoding) const {
    Names warnings;
    for (const auto& [key, count] : counts_) {
      const auto [column, kind] = key;
      constexpr std::array faults{" with a level unseen in training, which sets no indicator",
                                  " with another spelling of a known level, read as that level",
                                  " with no value, read as the training mean",
                                  " far from the training values, read as the model's limit",
                                  " with no text, which tells the model nothing",
                                  " with no word that the model knows, which tells it little or nothing"};
      warnings.push_back(concat(in_quotes(encoding.columns[to_size(column)].name), " has ",
                                count_of(count.cells, "cell"), faults[static_cast<std::size_t>(kind)],
                                " (first: ", count.example, ")"));
    }
    return warnings;
  }

 private:
  struct Count {
    Index cells = 0;
    std::string example;
  };

  std::map<std::pair<Index, Kind>, Count> counts_;
};

}  // namespace hyperplane::detail
