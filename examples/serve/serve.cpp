// Serves a model of one text column: it loads the model once, and answers each line of standard input with a line.
//   hyperplane train tickets.csv --label team --text message -o tickets.json
//   echo "my card has not arrived" | example_serve tickets.json 0.6
// An answer is the class and its probability, with a tab between them. The class is left empty where a person should
// decide: if the probability is below the second argument, or if the line has no word that the model knows.
#include <cstdlib>
#include <iostream>
#include <string>

#include <hyperplane/io/model_file.hpp>

namespace hp = hyperplane;

namespace {

std::string text_column_of(const hp::Pipeline& pipeline) {
  const hp::Encoding* encoding = pipeline.encoding();
  if (!encoding || encoding->columns.size() != 1 || !std::holds_alternative<hp::TextColumn>(encoding->columns[0].how)) {
    throw hp::Error("the model must take one column, of text; train it with --text, and --drop the others");
  }
  if (!pipeline.model().has_probabilities()) {
    throw hp::Error("the model has no probabilities; train it with --calibrate");
  }
  return encoding->columns[0].name;
}

void serve(const hp::Pipeline& pipeline, double least_probability) {
  const std::string column = text_column_of(pipeline);
  for (std::string line; std::getline(std::cin, line);) {
    const hp::Prediction answer = pipeline.predict({{column, line}});
    const hp::Names& classes = pipeline.class_names();
    const double probability =
        answer.probabilities[std::find(classes.begin(), classes.end(), answer.label) - classes.begin()];
    const bool sure = probability >= least_probability && answer.warnings.empty();
    // The caller waits for each answer, so it cannot stay in a buffer.
    std::cout << (sure ? answer.label : "") << '\t' << probability << '\n' << std::flush;
  }
}

}  // namespace

int main(int count, char** arguments) {
  char* unread = nullptr;
  const double least_probability = count == 3 ? std::strtod(arguments[2], &unread) : 0;
  if (count < 2 || count > 3 || (unread && *unread != '\0') || !(least_probability >= 0 && least_probability <= 1)) {
    std::cerr << "usage: example_serve MODEL [LEAST_PROBABILITY]\n";
    return 2;
  }
  try {
    serve(hp::load_pipeline(arguments[1]), least_probability);
  } catch (const hp::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
