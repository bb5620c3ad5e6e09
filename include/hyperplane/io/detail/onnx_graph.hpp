// The few ONNX messages that an export needs, written with protozero. Field numbers are those of onnx.proto.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include <hyperplane/data/dataset.hpp>

namespace hyperplane::detail {

class OnnxGraph {
 public:
  enum Type { float32 = 1, int64 = 7, text = 8, flag = 9, float64 = 11 };
  using Integers = std::vector<std::int64_t>;
  /// The name of a tensor.
  using Value = std::string;

  struct Attribute {
    const char* name;
    std::variant<std::int64_t, Integers, Names> value;
  };

  explicit OnnxGraph(Type real) : real_(real) {}

  Type real() const { return real_; }

  /// `shape` follows the dimension of the rows.
  Value input(const std::string& name, Type type, const Integers& shape) { return declare(11, name, type, shape); }

  void output(const std::string& name, const Value& value, Type type, const Integers& shape) {
    node("Identity", {value}, {}, name);
    declare(12, name, type, shape);
  }

  Value reals(const std::vector<double>& values, const Integers& shape = {}) {
    return constant(real_, shape, [&](Writer& tensor) {
      if (real_ == float64) return tensor.add_packed_double(10, values.begin(), values.end());
      const std::vector<float> rounded(values.begin(), values.end());
      tensor.add_packed_float(4, rounded.begin(), rounded.end());
    });
  }

  Value integers(const Integers& values, const Integers& shape = {}) {
    return constant(int64, shape, [&](Writer& tensor) { tensor.add_packed_int64(7, values.begin(), values.end()); });
  }

  Value texts(const Names& values) {
    return constant(text, {std::ssize(values)}, [&](Writer& tensor) {
      for (const std::string& value : values) tensor.add_bytes(6, value);
    });
  }

  /// Applies an operator.
  Value operator()(const std::string& operation, const Names& inputs, const std::vector<Attribute>& attributes = {}) {
    return node(operation, inputs, attributes, next_name());
  }

  std::string model(const std::vector<std::pair<std::string, std::string>>& metadata) && {
    Writer(graph_).add_string(2, "hyperplane");
    std::string bytes;
    Writer model(bytes);
    model.add_int64(1, 7);  // the IR version that goes with operator set 13
    model.add_string(2, "hyperplane");
    model.add_message(7, graph_);
    for (const auto& [domain, version] : {std::pair("", 13), std::pair(learning_domain, 2)}) {
      Writer operator_set(model, 8);
      operator_set.add_string(1, domain);
      operator_set.add_int64(2, version);
    }
    for (const auto& [key, value] : metadata) {
      Writer entry(model, 14);
      entry.add_string(1, key);
      entry.add_string(2, value);
    }
    return bytes;
  }

 private:
  using Writer = protozero::pbf_writer;
  static constexpr const char* learning_domain = "ai.onnx.ml";

  Value next_name() { return "v" + std::to_string(values_++); }

  template <class WriteData>
  Value constant(Type type, const Integers& shape, const WriteData& write_data) {
    Writer graph(graph_);
    Writer tensor(graph, 5);
    Value name = next_name();
    for (const std::int64_t size : shape) tensor.add_int64(1, size);
    tensor.add_int32(2, type);
    tensor.add_string(8, name);
    write_data(tensor);
    return name;
  }

  Value declare(protozero::pbf_tag_type list, const std::string& name, Type type, const Integers& shape) {
    Writer graph(graph_);
    Writer information(graph, list);
    information.add_string(1, name);
    Writer any_type(information, 2);
    Writer tensor_type(any_type, 1);
    tensor_type.add_int32(1, type);
    Writer dimensions(tensor_type, 2);
    Writer(dimensions, 1).add_string(2, "rows");
    for (const std::int64_t size : shape) Writer(dimensions, 1).add_int64(1, size);
    return name;
  }

  Value node(const std::string& operation, const Names& inputs, const std::vector<Attribute>& attributes, Value name) {
    Writer graph(graph_);
    Writer node(graph, 1);
    for (const Value& input : inputs) node.add_string(1, input);
    node.add_string(2, name);
    node.add_string(4, operation);
    if (operation == "LabelEncoder") node.add_string(7, learning_domain);
    for (const Attribute& attribute : attributes) write(Writer(node, 5), attribute);
    return name;
  }

  static void write(Writer&& message, const Attribute& attribute) {
    constexpr int kinds[] = {2, 7, 8};  // INT, INTS and STRINGS
    message.add_string(1, attribute.name);
    message.add_enum(20, kinds[attribute.value.index()]);
    if (const auto* integer = std::get_if<std::int64_t>(&attribute.value)) {
      message.add_int64(3, *integer);
    } else if (const auto* integers = std::get_if<Integers>(&attribute.value)) {
      for (const std::int64_t each : *integers) message.add_int64(8, each);
    } else {
      for (const std::string& each : std::get<Names>(attribute.value)) message.add_bytes(9, each);
    }
  }

  Type real_;
  std::string graph_;
  int values_ = 0;
};

}  // namespace hyperplane::detail
