// What `train` does with a column of text when it is told nothing else.
#include <hyperplane/io/c_export.hpp>
#include <hyperplane/io/onnx_export.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace text_model_test {

using hp::detail::concat;

/// Each message has two words that say nothing, and one that nearly always names its team.
std::string tickets(int rows) {
  const hp::Names topics{"refund", "invoice", "password", "login", "delivery", "parcel"};
  const hp::Names fillers{"please", "today", "help", "again", "my", "problem", "with"};
  hp::Random random(5);
  const auto any = [&](const hp::Names& words) { return words[hp::detail::to_size(random.below(std::ssize(words)))]; };
  return support::lines("message,team", rows, [&](int row) {
    const std::string before = any(fillers);
    const std::string topic = row % 25 == 24 ? any(topics) : topics[hp::detail::to_size(row % 6)];
    return concat(before, ' ', topic, ' ', any(fillers), ",team", row % 6 / 2);
  });
}

const hp::ColumnOptions columns{.label = "team", .text = {"message"}};

TEST_CASE("a text model chooses its penalty unless it is given one, and knows misspelt words") {
  const hp::Table table = support::table_of(tickets(120));
  const hp::TrainedPipeline trained = hp::train(table, {.columns = columns});
  REQUIRE(trained.penalty_choice);
  CHECK(trained.options.effective_l2() == trained.penalty_choice->chosen);
  CHECK(trained.options.effective_l2() < 1);
  CHECK_FALSE(hp::train(table, {.columns = columns, .fit = {.l2 = 1}}).penalty_choice);
  CHECK_FALSE(hp::train(table, {.columns = columns, .fit = {.l1 = 1}}).penalty_choice);

  const hp::Pipeline& pipeline = trained.pipeline;
  CHECK(pipeline.predict({{"message", "my pasword"}}).label == "team1");
  CHECK(pipeline.predict({{"message", "help with deliveries"}}).label == "team2");
  CHECK(pipeline.predict({{"message", "help with deliveries"}}).warnings.empty());
  CHECK_SAYS("no word that the model knows", pipeline.predict({{"message", "où est mon colis"}}).warnings);
  CHECK_SAYS("no text", pipeline.predict({{"message", " "}}).warnings);
  CHECK_ERROR("free text", hp::to_c_header(pipeline, "tickets"));
  CHECK_ERROR("free text", hp::to_onnx(pipeline));
}

TEST_CASE("texts that are all told apart do not drive the penalty to nothing") {
  const auto row = [](int i) { return std::string(i % 2 ? "refund,billing" : "parcel,shipping"); };
  const hp::Table table = support::table_of(support::lines("message,team", 40, row));
  CHECK(hp::train(table, {.columns = columns}).options.effective_l2() == support::near(1e-4));
  CHECK(hp::train(table, {.columns = columns, .auto_penalty = hp::AutoPenalty::l2}).options.effective_l2() < 5e-5);
}

TEST_CASE("a streamed text model chooses its penalty too, and not from its held-out rows") {
  support::Folder folder;
  const hp::TrainingOptions options{
      .columns = columns, .fit = {.solver = hp::Sgd{.epochs = 2}}, .split = {.shuffle = false}};
  const auto choice = [&](const std::string& last_row) {
    const std::string text = tickets(96) + support::lines(last_row, 23, [&](int /*row*/) { return last_row; });
    const hp::TrainedPipeline trained = hp::train_streaming(folder.file(text), options);
    CHECK(trained.options.effective_l2() < 1);
    CHECK(std::holds_alternative<hp::Sgd>(trained.options.solver));
    return trained.penalty_choice.value_or(hp::PenaltyChoice());
  };
  CHECK(choice("refund,team0").losses == choice("refund,team2").losses);
}

TEST_CASE("a few rows of text give a model, with a warning if they cannot choose its penalty") {
  const auto train = [](const std::string& rows, hp::AutoPenalty penalty = hp::AutoPenalty::none) {
    return hp::train(support::table_of("message,team\n" + rows), {.columns = columns, .auto_penalty = penalty});
  };
  CHECK(train("so good,a\nvery good,a\nso bad,b\nvery bad,b\n").pipeline.predict({{"message", "bad"}}).label == "b");
  const std::string lone = "so good,a\nvery good,a\nso bad,b\n";
  CHECK_SAYS("to choose a penalty by", train(lone).evaluation.remarks.warnings);
  CHECK_ERROR("to choose a penalty by; give it", train(lone, hp::AutoPenalty::l2));
}

}  // namespace text_model_test
