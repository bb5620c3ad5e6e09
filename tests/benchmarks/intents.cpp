// Prints the seconds that it takes to load a model of the column "text", and to predict one record of a file.
#include <iostream>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/table_reader.hpp>
#include <hyperplane/io/model_file.hpp>

#include "timing.hpp"

namespace hp = hyperplane;

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const hp::Pipeline pipeline = hp::load_pipeline(arguments[1]);
  const hp::Table table = hp::read_table(arguments[2]);
  hp::Names texts;
  for (hp::Index row = 0; row < table.rows(); ++row) texts.push_back(table.text(table.cell(row, 0)));
  hp::Random(1).shuffle(texts);  // Texts of one class in a row would find their weights in the cache.
  const double all = benchmark::seconds([&] {
    for (const std::string& text : texts) pipeline.predict({{"text", text}});
  });
  std::cout << benchmark::seconds([&] { hp::load_pipeline(arguments[1]); }) << ' '
            << all / static_cast<double>(texts.size()) << '\n';
}
