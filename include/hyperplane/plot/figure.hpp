// What every plot takes and gives.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <hyperplane/data/write_file.hpp>
#include <hyperplane/plot/detail/markup.hpp>

namespace hyperplane {

/// The words of a figure. Each may be left empty.
struct Captions {
  std::string title{};
  Names class_names{};  ///< By label, as in a `Dataset`.
  Names feature_names{};

  std::string title_or(const std::string& usual) const { return title.empty() ? usual : title; }
};

/// A finished drawing. It has no ids, styles or scripts, so any number of them can stand in one page.
struct Figure {
  std::string title;
  double width = 0;
  double height = 0;
  std::string elements;

  std::string svg() const {
    const std::string across = detail::with_decimals(width, 0);
    const std::string down = detail::with_decimals(height, 0);
    const std::string size = "width='" + across + "' height='" + down + "'";
    return "<svg xmlns='http://www.w3.org/2000/svg' " + size + " viewBox='0 0 " + across + ' ' + down +
           "' role='img' font-family='Helvetica, Arial, sans-serif'>" + detail::element("title", title) + "\n<rect " +
           size + " fill='white'/>\n" + elements + "</svg>\n";
  }

  void save(const std::filesystem::path& path) const { write_file(path, svg()); }
};

/// One figure that shows several, from left to right.
inline Figure side_by_side(const std::vector<Figure>& figures) {
  Figure row;
  for (const Figure& figure : figures) {
    row.title += (row.title.empty() ? "" : "; ") + figure.title;
    row.elements +=
        "<g transform='translate(" + detail::with_decimals(row.width, 0) + ")'>" + figure.elements + "</g>\n";
    row.width += figure.width;
    row.height = std::max(row.height, figure.height);
  }
  return row;
}

}  // namespace hyperplane
