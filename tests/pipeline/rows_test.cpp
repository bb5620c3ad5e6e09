// A line that fits the table is a row, and a model answers for each row or fails.
#include <hyperplane/pipeline/predict_file.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace rows_test {

using hp::detail::concat;
using support::table_of;

/// A model whose score is the sum of its features, for a file with these columns and then a label.
hp::Pipeline model_of(hp::Names file_columns, std::vector<hp::EncodedColumn> used, bool has_header = true,
                      char decimal = '.') {
  file_columns.emplace_back("y");
  hp::Encoding encoding{.columns = std::move(used),
                        .file_columns = std::move(file_columns),
                        .label = "y",
                        .has_header = has_header,
                        .decimal = decimal};
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>::Ones(1, encoding.features()),
                                hp::Vector<double>::Zero(1), hp::Labels{{0, 1}});
  return {model, {"no", "yes"}, std::move(encoding)};
}

hp::EncodedColumn number(const char* name, double scale = 1) {
  return {name, hp::NumberColumn{.scale = scale, .fill = 0}};
}
const hp::EncodedColumn damage{"damage", hp::CategoryColumn{{"Dent", "Scratch", "Total", "Total loss"}}};

std::string predicted(const hp::Pipeline& pipeline, const std::string& text, const hp::TableFormat& format = {}) {
  std::istringstream stream(text);
  std::string csv;
  hp::predict_file(pipeline, {stream, "file"}, [&](std::string_view piece) { csv += piece; }, {true, format});
  return csv;
}

hp::Index answers(const hp::Pipeline& pipeline, const std::string& text, const hp::TableFormat& format = {}) {
  return hp::detail::count_line_ends(predicted(pipeline, text, format)) - 1;
}

TEST_CASE("any mix of lines that fit a model gets an answer for each, whatever its unused columns hold") {
  const hp::Names ids{"701", "1", "2", "3", "#702", "# 9", "# note", "unknown", "Total", "", "cm", "#DIV/0!", "7.125"};
  const hp::Names damages{"Dent", "Scratch", "Total loss", "Total", "unknown", "Sum", "# Dent"};
  const hp::Names costs{"-1", "-0.5", "-70", "", "NA"};
  hp::Random random(1);
  const auto any_of = [&](const hp::Names& names) {
    return names[hp::detail::to_size(random.below(std::ssize(names)))];
  };
  for (int round = 0; round < 1200; ++round) {
    const bool with_cost = round % 2 == 0;
    const bool has_header = round % 4 < 2;
    const hp::Pipeline pipeline = with_cost ? model_of({"id", "damage", "cost"}, {damage, number("cost")}, has_header)
                                            : model_of({"id", "damage"}, {damage}, has_header);
    const hp::Index rows = 1 + random.below(12);
    std::string text = !has_header ? "" : with_cost ? "id,damage,cost\n" : "id,damage\n";
    for (hp::Index row = 0; row < rows; ++row) {
      text += concat(any_of(ids), ',', any_of(damages), !with_cost ? "" : ',' + (row + 1 == rows ? "4" : any_of(costs)),
                     '\n');
    }
    INFO(text);
    CHECK(answers(pipeline, text) == rows);
  }
}

TEST_CASE("for a model, only a line that cannot be a row is a title, a comment, units or totals") {
  const hp::Pipeline pipeline = model_of({"id", "a", "b"}, {number("a"), number("b")});
  const std::string clean = predicted(pipeline, "id,a,b\np,1,2\nq,3,5\n");
  for (const char* text :
       {"Report\nid,a,b\np,1,2\nq,3,5\n", "Report,,\nid,a,b\np,1,2\nq,3,5\n", "# id,a,b\np,1,2\nq,3,5\n",
        "id,a,b\n,cm,(years)\np,1,2\nq,3,5\n", "id,a,b\np,1,2\n# a remark\n# one, two, three\nq,3,5\n",
        "id,a,b\np,1,2\nq,3,5\nTotal,4,7\n", "|from the lab\np,1,2\nq,3,5\n"}) {
    INFO(std::string(text));
    CHECK(predicted(pipeline, text) == clean);
  }
  CHECK(answers(pipeline, "id,a,b\np,1,2\nq,3,5\nTotal,9,9\n") == 3);
  CHECK(answers(model_of({"damage", "a"}, {damage, number("a")}), "damage,a\nDent,1\nDent,2\nTotal,3\n") == 3);
  CHECK_ERROR("line 2", predicted(pipeline, "id,a,b\np,unknown,unknown\nq,3,5\nr,4,5\n"));
  CHECK_ERROR("line 3", predicted(pipeline, "id,a,b\np,1,2\n#702,3\nr,4,5\n"));
  CHECK_ERROR("line 3", predicted(pipeline, "id,a,b\np,1,2\n#702,x,y\nr,4,5\n"));
  CHECK_ERROR("line 1 has 1 field", predicted(pipeline, "7\np,1,2\nq,3,5\n"));
}

TEST_CASE("yes and no are not units, and a total is not a date") {
  const hp::NumberColumn flag{.fill = 0, .binary = true};
  CHECK(answers(model_of({"a", "b"}, {{"a", flag}, {"b", flag}}), "a,b\nyes,no\nno,no\n") == 2);
  CHECK(answers(model_of({"a", "b"}, {{"a", flag}, {"b", flag}}, false), "True,False\n1,0\n") == 2);
  const hp::Pipeline dated = model_of({"day", "a"}, {{"day", hp::DateColumn{}}, number("a")});
  CHECK(answers(dated, "day,a\n2024-05-30,1\n2024-05-31,2\nTotal,3\n") == 2);
}

TEST_CASE("lines of text are never titles, nor split where no label follows") {
  const hp::Pipeline pipeline = model_of({"note"}, {{"note", hp::TextColumn{{"bad", "good"}, {1, 2}}}});
  const hp::TableFormat bare{.header = false};
  CHECK_ERROR("line 1 has 1 field", predicted(pipeline, "it is good\nwell, bad\n", bare));
  const std::string whole = predicted(pipeline, "note\ngood\nbad\n");
  for (const char* text :
       {"very good\nvery bad\n", "well, good\nwell, bad\n", "good,yes\nbad,no\n", "# good\n#bad\n"}) {
    INFO(std::string(text));
    CHECK(predicted(pipeline, text, bare) == whole);
  }
}

TEST_CASE("a model's own decimal mark decides, unless its columns show the other") {
  const auto model = [](char decimal) {
    return model_of({"a", "b", "c"}, {number("a", 1e4), number("b")}, true, decimal);
  };
  const auto as_read = [&](const char* a, const char* b) {
    return predicted(model('.'), concat("a,b\n", a, ',', b, '\n'), {.decimal = '.'});
  };
  CHECK(predicted(model(','), "a;b;c\n9.000;1;2.1\n") == as_read("9000", "1"));
  CHECK(predicted(model('.'), "a\tb\tc\n9.000\t1\t2,1\n") == as_read("9", "1"));
  CHECK(predicted(model('.'), "a;b;c\n9,5;1;2.1\n") == as_read("9.5", "1"));
  CHECK(predicted(model(','), "a,b,c\n9.5,1,2\n") == as_read("9.5", "1"));
  CHECK_ERROR("line 2, column 1: \"9.000\" could have decimals or thousands",
              predicted(model(','), "a;b;c\n9.000;2.1;1\n"));
  CHECK_ERROR("line 2", predicted(model(','), "a;b;c\n9,5;2.1;1\n"));
  CHECK_ERROR("line 2", predicted(model(','), "a,b,c\n9.000,1,2\n"));
}

TEST_CASE("lists in one column do not make thousands of another's decimals") {
  CHECK_ERROR("`.decimal`", table_of("a\ttags\n8.125\t1,2\n7.375\t3,4\n"));
  const hp::Table table = table_of("a\ttags\n8.125\t1,2\n7.375\t3,4,5\n6.125\t2,4,7\n");
  CHECK(table.number(table.cell(0, 0)) == 8.125);
}

TEST_CASE("training keeps the rows and names that start with a hash, or say total") {
  const auto ticket = [](int i) { return concat(i % 5 == 0 ? "#" : "", 100 + 7 * i, ",0.", i, ',', i % 2); };
  CHECK(table_of(support::lines("ticket,x,y", 80, ticket)).rows() == 80);
  CHECK(table_of("# of rooms,x,y\n4,2.1,yes\n3,0.4,no\n").layout().name(0) == "# of rooms");
  CHECK(table_of("cost,damage\n1,Dent\n2,Dent\n3,Total loss\n").rows() == 3);
  CHECK(table_of("cost,damage\n1,Dent\n2,Dent\n90,Total\n").rows() == 3);
  CHECK(table_of("a,b,kind\n-,cm,-\n1,2,x\n3,4,y\n").rows() == 2);
  CHECK(table_of("a,b,kind\n-,-,x\n1,2,x\n3,4,y\n").rows() == 3);
  CHECK(table_of("None,None,x\n1,2,x\n3,4,y\n").rows() == 3);
  const auto long_row = [](int i) { return i < 100'000 ? concat(i, ",2") : std::string("Total,200000"); };
  CHECK(table_of(support::lines("id,cost", 100'001, long_row)).rows() == 100'000);
}

TEST_CASE("an unnamed last column may stay empty for any number of rows") {
  for (const int first_filled : {3, 351, 60'000}) {
    const auto row = [&](int i) {
      return concat(i % 7, ".5,", i % 2 ? "yes" : "no", i == first_filled ? ",,more," : ",,,");
    };
    const hp::TrainedPipeline trained =
        hp::train(table_of(support::lines("x,y,,,", first_filled + 49, row)), {.columns = {.label = "y"}});
    CHECK(trained.rows == first_filled + 49);
  }
}

TEST_CASE("pandas' numbers above a few columns are a header, or else the reader asks") {
  for (const char* text : {"0,1,2\n0.5,1.5,0\n0.25,2.5,1\n", "0,1\n7,x\n9,y\n", ",0,1\n0,0.5,1\n1,1.5,0\n",
                           "0,1,2\n0,1,0\n1,0,1\n", "0,1,kind\n0.5,1.5,x\n0.25,2.5,y\n"}) {
    INFO(std::string(text));
    CHECK(table_of(text).rows() == 2);
  }
  CHECK(table_of("0,1,x\n0.5,1.5,x\n0.25,2.5,y\n").rows() == 3);
  CHECK_ERROR("could be a row, or the header", table_of("0,1\n1,1\n0,0\n"));
  CHECK(table_of("0,1\n1,1\n0,0\n", {.header = false}).rows() == 3);
  CHECK(table_of("0,1\n1,1\n0,0\n", {.header = true}).rows() == 2);
  CHECK(answers(model_of({"0", "1"}, {number("0"), number("1")}), "0,1\n1,1\n0,0\n") == 2);
  CHECK(answers(model_of({"p", "q"}, {number("p"), number("q")}, false), "0,1\n1,1\n0,0\n") == 3);
}

TEST_CASE("a quote may be escaped as R does it, and a field may still end in a backslash") {
  const std::vector<std::pair<std::string, std::string>> spellings{{R"("12\" pipe")", R"(12" pipe)"},
                                                                   {R"("12\"")", R"(12")"},
                                                                   {R"("a \"b\", c")", R"(a "b", c)"},
                                                                   {R"("C:\dir\")", R"(C:\dir\)"},
                                                                   {R"("a\""b")", R"(a\"b)"}};
  for (const char separator : {' ', ',', '\t'}) {
    for (const auto& [written, meant] : spellings) {
      const std::string row = concat(written, separator, 5, separator, "\"x\"\n");
      INFO(row);
      const hp::Table table = table_of(concat("part", separator, 'n', separator, "label\n", row, row));
      REQUIRE(table.rows() == 2);
      CHECK(table.text(table.cell(1, 0)) == meant);
    }
  }
}

TEST_CASE("a file of another format is called by its name") {
  using namespace std::string_literals;
  CHECK_ERROR("is an ARFF file", table_of("% Iris, 'the' data\n\n@RELATION iris\n@ATTRIBUTE a REAL\n@DATA\n1\n"));
  CHECK_ERROR("is a Parquet file", table_of("PAR1\x15\0\x15"s));
  CHECK_ERROR("xlsx", table_of("PK\3\4\x14\0\0[Content_Types].xml"s));
  CHECK_ERROR("is UTF-16", table_of("\xff\xfex\0"s));
  CHECK(table_of("PAR1,BZh\n1,2\n").rows() == 1);
}

}  // namespace rows_test
