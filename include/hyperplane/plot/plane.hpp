// Rows and models brought down to the two dimensions that a figure has.
#pragma once

#include <string>

#include <hyperplane/math/pca.hpp>
#include <hyperplane/model/model.hpp>
#include <hyperplane/plot/scatter.hpp>

namespace hyperplane {
namespace detail {

inline constexpr const char* pca_title = "The first two principal components";

/// The first two components, as closely as an eye can tell. Where many vary almost alike, more would take many passes.
template <Features X>
Pca picture_axes(const X& x) {
  return pca_within(1e-2, x, 2, 0);
}

template <Features X>
Plane plane_of(const X& x, const Pca& axes) {
  const auto label = [&](Index k) {
    return concat("component ", k + 1, " (", percent(axes.variance_shares[k]), " of the variance)");
  };
  return {axes.transform(x).template cast<double>(), label(0), label(1)};
}

/// The axes of two features as they are.
template <Real Scalar = double>
Pca own_axes() {
  return {Vector<Scalar>::Zero(2), Matrix<Scalar>::Identity(2, 2), Vector<Scalar>::Zero(2), Vector<Scalar>::Zero(2)};
}

/// The model as it acts on the points of the plane that `axes` spans.
template <Real Scalar>
Model<double> slice(const Model<Scalar>& model, const Pca& axes) {
  const Matrix<double> weights = model.weights().template cast<double>();
  Matrix<double> along = Matrix<double>::Zero(weights.rows(), 2);
  Vector<double> at_mean = model.intercepts().template cast<double>();
  add_product<double>({strided(weights), strided(axes.components).transposed(), strided(along)});
  add_product<double>({strided(weights), strided(axes.mean), strided(at_mean)});
  return {model.rule(), std::move(along), std::move(at_mean), model.classes(), model.threshold(), model.loss()};
}

/// Rows and their model in one plane: that of the features if there are two, else of the first two components.
struct ModelPlane {
  Plane plane;
  Model<double> model;
};

template <Real Scalar, Features X>
ModelPlane model_plane(const Model<Scalar>& model, const X& x, const Names& feature_names) {
  if (x.cols() != model.features()) fail("x has ", x.cols(), " features, but the model has ", model.features());
  const bool flat = x.cols() == 2;
  const Pca axes = flat ? own_axes() : picture_axes(x);
  Plane plane = plane_of(x, axes);
  if (flat) plane = {std::move(plane.points), feature_name(feature_names, 0), feature_name(feature_names, 1)};
  return {std::move(plane), slice(model, axes)};
}

}  // namespace detail

/// The rows on their first two principal components, by true class and, unless `predicted` is empty, by predicted.
template <Features X>
Figure pca_plot(const X& x, const LabelsView& truth, const LabelsView& predicted = {}, const Captions& captions = {}) {
  return scatter_plot(detail::plane_of(x, detail::picture_axes(x)), truth, predicted,
                      {captions.title_or(detail::pca_title), captions.class_names});
}

}  // namespace hyperplane
