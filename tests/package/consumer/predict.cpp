// A second translation unit, which fails to link if a header defines anything twice.
#include <hyperplane/hyperplane.hpp>

int count_right(const hyperplane::Model<double>& model, const hyperplane::Dataset& data) {
  int right = 0;
  for (Eigen::Index row = 0; row < data.x.rows(); ++row) right += model.predict(data.x.row(row)) == data.y[row];
  return right;
}
