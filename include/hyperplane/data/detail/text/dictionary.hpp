// Distinct strings, numbered in the order of their arrival.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hyperplane/data/dataset.hpp>

namespace hyperplane::detail {

/// An open hash table over one buffer, since a node for each word of a large file costs more than reading it.
class Dictionary {
 public:
  static constexpr int absent = -1;

  Dictionary() = default;
  explicit Dictionary(const Names& words) {
    for (const std::string& word : words) add(word);
  }

  int size() const { return static_cast<int>(ends_.size()); }

  std::string_view operator[](Index number) const {
    const std::size_t begin = number == 0 ? 0 : ends_[to_size(number - 1)];
    return {letters_.data() + begin, ends_[to_size(number)] - begin};
  }

  int find(std::string_view word) const {
    return slots_.empty() ? absent : slots_[slot_of(word, hash_of(word))].number;
  }
  bool contains(std::string_view word) const { return find(word) != absent; }

  /// The word's number, which is `size() - 1` afterwards if it is new.
  int add(std::string_view word) {
    if (2 * ends_.size() >= slots_.size()) grow();
    const std::uint32_t hash = hash_of(word);
    Slot& slot = slots_[slot_of(word, hash)];
    if (slot.number == absent) {
      letters_ += word;
      ends_.push_back(letters_.size());
      slot = {hash, size() - 1};
    }
    return slot.number;
  }

  Names words() const {
    Names all;
    for (int number = 0; number < size(); ++number) all.emplace_back((*this)[number]);
    return all;
  }

 private:
  /// With the hash at hand, neither a collision nor growth has to visit the letters.
  struct Slot {
    std::uint32_t hash = 0;
    int number = absent;
  };

  static std::uint32_t hash_of(std::string_view word) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>()(word));
  }

  template <class Matches>
  std::size_t probe(std::uint32_t hash, const Matches& matches) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    while (slots_[at].number != absent && !matches(slots_[at])) at = (at + 1) & mask;
    return at;
  }

  std::size_t slot_of(std::string_view word, std::uint32_t hash) const {
    return probe(hash, [&](Slot slot) { return slot.hash == hash && (*this)[slot.number] == word; });
  }

  void grow() {
    std::vector<Slot> old(std::max<std::size_t>(8, 2 * slots_.size()));
    old.swap(slots_);
    for (const Slot slot : old) {
      if (slot.number != absent) slots_[probe(slot.hash, [](Slot /*other*/) { return false; })] = slot;
    }
  }

  std::string letters_;
  std::vector<std::size_t> ends_;
  std::vector<Slot> slots_;
};

/// Distinct strings, and how often each was seen: in how many rows, and with what sum of those rows' weights.
struct WordCounts {
  Dictionary words;
  std::vector<Index> counts;
  std::vector<double> weights;
  Index total = 0;

  int size() const { return words.size(); }

  void count(int number, Index times, double weight) {
    counts[to_size(number)] += times;
    weights[to_size(number)] += weight;
    total += times;
  }

  int add(std::string_view word, Index times = 1) { return add(word, times, to_double(times)); }

  int add(std::string_view word, Index times, double weight) {
    const int number = words.add(word);
    counts.resize(to_size(size()));
    weights.resize(to_size(size()));
    count(number, times, weight);
    return number;
  }

  /// The `most` commonest by weight, with ties going to the earlier.
  WordCounts commonest(Index most) const {
    if (size() <= most) return *this;
    std::vector<double> sorted = weights;
    std::sort(sorted.begin(), sorted.end());
    const auto least = sorted.end() - most;
    Index ties = std::upper_bound(least, sorted.end(), *least) - least;
    WordCounts kept;
    for (int number = 0; number < size(); ++number) {
      const double weight = weights[to_size(number)];
      if (weight > *least || (weight == *least && ties-- > 0)) kept.add(words[number], counts[to_size(number)], weight);
    }
    return kept;
  }

  void merge(const WordCounts& other) {
    for (int number = 0; number < other.size(); ++number) {
      add(other.words[number], other.counts[to_size(number)], other.weights[to_size(number)]);
    }
  }

  template <class Archive>
  void transfer(Archive& archive) {
    Names all = words.words();
    archive(all, counts, weights, total);
    words = Dictionary(all);
  }
};

}  // namespace hyperplane::detail
