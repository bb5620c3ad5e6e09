// The terms of free text. Saved vocabularies depend on these rules.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <hyperplane/data/detail/encoding/version_1.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

/// Takes characters, and calls `visit(term)` for each word and for each two neighbours with a space between them. Where
/// a script does not show its words, the terms are all runs of one to three characters.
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

  const Visit& visit_;
  Glyph open_ = Glyph::gap;
  std::string pair_;  // the previous word, a space, and the current one
  std::size_t word_start_ = 0;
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
