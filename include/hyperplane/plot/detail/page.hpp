// An HTML page of headings, tables and figures that needs no other file and runs no script.
#pragma once

#include <string>
#include <string_view>

#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/plot/detail/markup.hpp>
#include <hyperplane/plot/figure.hpp>

namespace hyperplane::detail {

/// Every argument is text, and is escaped here.
class Page {
 public:
  void heading(std::string_view text) { body_ += element("h2", text) + '\n'; }
  void paragraph(std::string_view text) { body_ += element("p", text) + '\n'; }
  void figure(const Figure& figure) { body_ += figure.svg(); }

  void list(const Names& items) {
    body_ += "<ul>";
    for (const std::string& item : items) body_ += element("li", item);
    body_ += "</ul>\n";
  }

  void definition(std::string_view term, std::string_view meaning) {
    body_ += "<dl>" + element("dt", term) + element("dd", meaning) + "</dl>\n";
  }

  enum class NameColumns { one, two };

  /// A long table starts folded.
  void table(const std::string& title, const Cells& cells, NameColumns names = NameColumns::one) {
    constexpr std::size_t most_open_rows = 32;
    body_ += cells.size() > most_open_rows ? "<details>" : "<details open>";
    body_ += element("summary", title) + (names == NameColumns::two ? "<table class='pairs'>\n" : "<table>\n");
    for (const Names& row : cells) {
      body_ += "<tr>";
      for (const std::string& cell : row) body_ += element(&row == cells.data() ? "th" : "td", cell);
      body_ += "</tr>\n";
    }
    body_ += "</table></details>\n";
  }

  std::string html(std::string_view title) const {
    return "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>" +
           element("title", title) + "<style>" + style + "</style></head>\n<body>" + element("h1", title) + '\n' +
           body_ + "</body></html>\n";
  }

 private:
  static constexpr const char* style = R"(
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: white; max-width: 1240px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
h2 { margin-top: 1.6em; border-bottom: 1px solid #DDD }
svg { max-width: 100%; height: auto; vertical-align: top; margin-bottom: 1em }
dl { display: grid; grid-template-columns: 11em minmax(0, 1fr); margin: .2em 0 }
dt { color: #666 } dd { margin: 0 }
details { display: inline-block; vertical-align: top; max-width: 100%; overflow-x: auto; margin: 0 3em 1em 0 }
summary { font-weight: bold; cursor: pointer }
table { border-collapse: collapse; margin-top: .4em; font-variant-numeric: tabular-nums }
th, td { padding: .2em .9em; text-align: right; border-bottom: 1px solid #EEE }
th { color: #666; font-weight: normal } tr > :first-child, .pairs tr > :nth-child(2) { text-align: left }
)";

  std::string body_;
};

}  // namespace hyperplane::detail
