// The terms of free text. Saved vocabularies depend on these rules.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <hyperplane/data/detail/encoding/version_1.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

/// Stands for the rest of the word in a fragment. No word holds it.
inline constexpr char fragment_mark = '*';

inline bool is_fragment(std::string_view term) {
  return term.starts_with(fragment_mark) || term.ends_with(fragment_mark);
}

/// Takes characters, and calls `visit(term)` for each word, for its fragments, and for each two neighbours with a space
/// between them. Where a script does not show its words, the terms are all runs of one to three characters.
template <class Visit>
class TermCutter {
 public:
  explicit TermCutter(const Visit& visit) : visit_(visit) {}

  void add(char32_t code, Glyph glyph) {
    if (glyph == Glyph::mark) {
      if (open_ != Glyph::gap) append_character(open_ == Glyph::unspaced ? run_ : pair_, code);
      return;
    }
    if (glyph != Glyph::letter || open_ != Glyph::letter) begin(glyph);
    if (glyph == Glyph::letter) letters_.push_back(pair_.size());
    if (glyph != Glyph::gap) append_character(glyph == Glyph::unspaced ? run_ : pair_, code);
  }

  void finish() { begin(Glyph::gap); }

 private:
  void begin(Glyph next) {
    if (open_ == Glyph::unspaced) {
      for (std::size_t i = 0; i < std::min(characters_, starts_.size()); ++i) {
        visit_(std::string_view(run_).substr(starts_[i]));
      }
    } else if (open_ != Glyph::gap) {
      visit_(std::string_view(pair_).substr(word_start_));
      if (word_start_ > 0) visit_(std::string_view(pair_));
      cut_fragments();
      pair_.erase(0, word_start_) += ' ';
      word_start_ = pair_.size();
    }
    open_ = next;
    if (next == Glyph::unspaced) {
      starts_[characters_++ % starts_.size()] = run_.size();
      pair_.clear();
      word_start_ = 0;
    } else {
      run_.clear();
      characters_ = 0;
    }
  }

  /// The character trigrams of the word, in which its two ends count as characters: ca*, *car*, *ard* and *rd. They let
  /// a misspelt or inflected word share the weights of the one that was seen.
  void cut_fragments() {
    const std::size_t count = letters_.size();
    letters_.push_back(pair_.size());
    for (std::size_t middle = 0; middle < count && count > 1; ++middle) {
      const bool first = middle == 0;
      const bool last = middle + 1 == count;
      const std::size_t from = letters_[first ? 0 : middle - 1];
      fragment_.assign(first ? 0 : 1, fragment_mark).append(pair_, from, letters_[last ? count : middle + 2] - from);
      if (!last) fragment_ += fragment_mark;
      visit_(std::string_view(fragment_));
    }
    letters_.clear();
  }

  const Visit& visit_;
  Glyph open_ = Glyph::gap;
  std::string pair_;  // the previous word, a space, and the current one
  std::size_t word_start_ = 0;
  std::vector<std::size_t> letters_;  // where those of the current word start in `pair_`
  std::string fragment_;
  std::string run_;  // of unspaced characters
  std::size_t characters_ = 0;
  std::array<std::size_t, 3> starts_{};  // of the run's last characters
};

template <class Visit>
void for_each_term(std::string_view text, SpellingRules rules, const Visit& visit) {
  TermCutter cutter(visit);
  if (rules == SpellingRules::version_1) {
    for_each_character(text, [&](char32_t code) {
      code = version_1::lower_case(code);
      cutter.add(code, version_1::glyph_of(code));
    });
  } else {
    for_each_character(normalized(text, LetterCase::folded), [&](char32_t code) { cutter.add(code, glyph_of(code)); });
  }
  cutter.finish();
}

}  // namespace hyperplane::detail
