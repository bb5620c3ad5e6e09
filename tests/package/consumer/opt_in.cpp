// Uses what each opt-in target brings.
#include <hyperplane/distributed/mpi.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/onnx_export.hpp>

namespace hp = hyperplane;

int main() {
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>{{1, 2}}, hp::Vector<double>::Zero(1),
                                hp::Labels{{0, 1}});
  int started = 1;
  MPI_Initialized(&started);
  return started == 0 && hp::to_json_text(model).starts_with('{') && !hp::to_onnx(model).empty() ? 0 : 1;
}
