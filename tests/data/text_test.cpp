#include <hyperplane/core/random.hpp>

#include "support/learned.hpp"

namespace text_test {

using hp::Names;
using hp::detail::LetterCase;
using hp::detail::normalized;

/// Sorted, and without the pairs and the fragments of words.
Names terms_of(std::string_view text) {
  Names terms;
  hp::detail::for_each_term(text, hp::SpellingRules::current, [&](std::string_view term) {
    if (term.find(' ') == std::string_view::npos && !hp::detail::is_fragment(term)) terms.emplace_back(term);
  });
  std::sort(terms.begin(), terms.end());
  return terms;
}

Names fragments_of(std::string_view text) {
  Names terms;
  hp::detail::for_each_term(text, hp::SpellingRules::current, [&](std::string_view term) {
    if (hp::detail::is_fragment(term)) terms.emplace_back(term);
  });
  return terms;
}

TEST_CASE("a word's fragments are its trigrams, with its ends as characters") {
  CHECK(fragments_of("My CARD, a *x*") == Names{"my*", "*my", "ca*", "*car*", "*ard*", "*rd"});
  CHECK(fragments_of("e\u0301te\u0301 👍 好吃") == Names{"ét*", "*été*", "*té"});
  CHECK(fragments_of("किताब") == Names{"किता*", "*किताब*", "*ताब"});  // a vowel sign stays with its letter
}

TEST_CASE("free text becomes TF-IDF of the terms that occur in two rows") {
  support::Learned learned("note,y\n\"Go on, go!\",0\ngo ON,1\nCafé go 4111111111111111 hunter2 hunter2,0\ncafés,1\n",
                           {.text = {"note"}});
  CHECK(std::get<hp::TextColumn>(learned.encoding.columns[0].how).terms ==
        Names{"*afé*", "*caf*", "*go", "*on", "ca*", "go", "go on", "go*", "on", "on*"});
  const double rare = 1 + std::log(5.0 / 3);
  const double common = 1 + std::log(5.0 / 4);
  const Eigen::RowVectorXd expected =
      Eigen::RowVectorXd{{0, rare, common, rare, rare, common, rare, common, rare, rare}}.normalized();
  CHECK(support::distance(learned.encode("note,y\ngo on; go CAFE now,0\n"), expected) < 1e-15);
  CHECK(learned.remarks.warnings.empty());
  CHECK(learned.encode("note,y\nunknown words,0\n").isZero());
  learned.encode("note,y\ngo,0\ncafeteria,0\n?!,0\n,1\n");
  CHECK_SAYS("2 cells with no word that the model knows", learned.remarks.warnings);
  CHECK_SAYS("1 cell with no text", learned.remarks.warnings);
  CHECK_ERROR("no word of \"note\" occurs in two rows", support::Learned("note,y\none,0\ntwo,1\n", {.text = {"note"}}));
}

TEST_CASE("punctuation of any script parts words, and vowel signs and joiners do not") {
  CHECK(terms_of("किताब अच्छा। अच्छा॥") == Names{"अच्छा", "अच्छा", "किताब"});
  CHECK(terms_of("نعم، لا؟") == Names{"لا", "نعم"});
  CHECK(terms_of("co\u00adoperate «now»…ok👍🏽") == Names{"cooperate", "now", "ok", "👍"});
  CHECK(terms_of("좋은 영화") == Names{"영화", "좋은"});
}

TEST_CASE("a script without spaces gives runs of one to three characters") {
  CHECK(terms_of("很好吃的。ok") == Names{"ok", "吃", "吃的", "好", "好吃", "好吃的", "很", "很好", "很好吃", "的"});
  CHECK(terms_of("ดีมาก").size() == 4 + 3 + 2);
  for (const char* text : {"ラーメン", "ສະບາຍດີ", "សួស្តី", "မင်္ဂလာပါ"}) CHECK(terms_of(text).size() > 3);
}

TEST_CASE("case and the form of a character make no difference") {
  const std::pair<const char*, const char*> pairs[] = {{"TUYỆT", "tuyệt"},
                                                       {"tuye\u0302\u0323t", "tuyệt"},
                                                       {"STRASSE", "Straße"},
                                                       {"ΟΔΌΣ", "οδός"},
                                                       {"IŞIK İyi", "ışık iyi"},
                                                       {"ՀԱՅ", "հայ"},
                                                       {"ＡＢＣ", "abc"},
                                                       {"ｶﾞ", "ガ"},
                                                       {"\u1112\u1161\u11ab", "한"},
                                                       {"ﬁne", "𝐟𝐢𝐧𝐞"}};
  for (const auto& pair : pairs) CHECK_MESSAGE(terms_of(pair.first) == terms_of(pair.second), std::string(pair.first));
  CHECK(normalized("e\u0302\u0323", LetterCase::kept) == "\u1ec7");
  CHECK(terms_of("má") != terms_of("mà"));
}

TEST_CASE("any text has one normal form, which its decomposed spelling shares") {
  const std::pair<char32_t, hp::Index> blocks[] = {{U'A', 58},    {0xc0, 400},  {0x300, 60},
                                                   {0x391, 200},  {0x900, 128}, {0x1100, 200},
                                                   {0x1e00, 512}, {0x3041, 90}, {0xac00, 99}};
  hp::Random random(9);
  int wrong = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (int i = 0; i < 5; ++i) {
      const auto [first, size] = blocks[random.below(std::ssize(blocks))];
      hp::detail::append_character(text, first + static_cast<char32_t>(random.below(size)));
    }
    std::string parts;
    for (const char32_t code : hp::detail::normal_form::decomposed(text, LetterCase::kept)) {
      hp::detail::append_character(parts, code);
    }
    const std::string normal = normalized(text, LetterCase::kept);
    wrong += normalized(parts, LetterCase::kept) != normal || normalized(normal, LetterCase::kept) != normal;
    wrong += terms_of(parts) != terms_of(text);
  }
  CHECK(wrong == 0);
}

}  // namespace text_test
